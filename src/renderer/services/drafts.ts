import { createStore, useStore } from 'zustand'
import { useKept } from './kept.ts'

/**
 * `useState` for what the user has typed and not yet saved. The value outlives its row, dialog or
 * screen, in memory only, until `discard` is called. Before the first edit it follows `saved`.
 *
 * `name` is unique in the app, and holds the id of the thing that is edited.
 */
export function useDraft<Value>(
  name: string,
  saved: Value,
): [value: Value, edit: (value: Value) => void, discard: () => void] {
  const store = useKept(`draft: ${name}`, () => createStore<{ value: Value } | null>(() => null))
  const draft = useStore(store)
  return [
    draft ? draft.value : saved,
    (value) => store.setState(value === saved ? null : { value }, true),
    () => store.setState(null, true),
  ]
}
