import { useQueryClient } from '@tanstack/react-query'

/** One value per name, which outlives the screen and is never written to disk. */
export function useKept<Value extends object>(name: string, create: () => Value): Value {
  const client = useQueryClient()
  const key = ['kept', name]
  const kept = client.getQueryData<Value>(key)
  if (kept) return kept
  const created = create()
  client.setQueryDefaults(['kept'], { gcTime: Infinity })
  client.setQueryData(key, created)
  return created
}
