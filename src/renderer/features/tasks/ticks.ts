import { useRef, useState } from 'react'
import type { RecordedCall } from '../../../shared/contract/tasks.ts'

export interface Ticks {
  /** Only of rows that are listed, so that nothing out of sight is ever marked. */
  ids: string[]
  has: (id: string) => boolean
  /** With `extend`, every row from the one last toggled to this one is ticked. */
  toggle: (id: string, extend?: boolean) => void
  set: (ids: readonly string[]) => void
}

/** Which rows of the unknown queue are ticked. A Call that arrives later is not. */
export function useTicks(calls: readonly RecordedCall[]): Ticks {
  const [ticked, setTicked] = useState<ReadonlySet<string>>(new Set())
  const anchor = useRef<string>(undefined)
  const listed = calls.map(({ id }) => id)
  return {
    ids: listed.filter((id) => ticked.has(id)),
    has: (id) => ticked.has(id),
    toggle(id, extend = false) {
      const [from, to] = [listed.indexOf(anchor.current ?? ''), listed.indexOf(id)]
      const range = listed.slice(Math.min(from, to), Math.max(from, to) + 1)
      setTicked(
        extend && from >= 0
          ? ticked.union(new Set(range))
          : ticked.symmetricDifference(new Set([id])),
      )
      anchor.current = id
    },
    set: (ids) => setTicked(new Set(ids)),
  }
}
