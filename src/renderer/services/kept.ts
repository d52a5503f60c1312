import { useQueryClient } from '@tanstack/react-query'
import { useState } from 'react'

/** One value per name, which outlives the screen and is never written to disk. */
export function useKept<Value extends object>(name: string, create: () => Value): Value {
  const client = useQueryClient()
  const [value] = useState(() => {
    const key = ['kept', name]
    client.setQueryDefaults(key, { gcTime: Infinity })
    const kept = client.getQueryData<Value>(key) ?? create()
    client.setQueryData(key, kept)
    return kept
  })
  return value
}
