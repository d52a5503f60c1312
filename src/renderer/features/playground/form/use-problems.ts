import { useEffect, useRef, useState } from 'react'
import type { Problem } from '../problems/find.ts'
import { sameJson } from './values.ts'

const PAUSE_MS = 120
const PATIENCE_MS = 3000

/** Null when the schema could not be applied, or took too long. */
export type Problems = Problem[] | null

/**
 * Checks arguments against a schema in a worker. A server's `pattern` may never finish, so a
 * worker that is late, or is still busy with older input, is ended and replaced.
 */
export function useProblems(
  schemaJson: string,
  argumentsJson: string | undefined,
): Problems | undefined {
  const [answer, setAnswer] = useState<{ schemaJson: string; problems: Problems }>()
  const idle = useRef<Worker>(undefined)

  useEffect(() => {
    if (argumentsJson === undefined) return undefined
    let busy: Worker | undefined
    const finish = (found: Problems): void => {
      clearTimeout(timer)
      busy?.terminate()
      const next = { schemaJson, problems: found }
      setAnswer((before) => (sameJson(before, next) ? before : next))
    }
    let timer = setTimeout(() => {
      busy =
        idle.current ??
        new Worker(new URL('../problems/worker.ts', import.meta.url), { type: 'module' })
      idle.current = undefined
      busy.onmessage = ({ data }: MessageEvent<Problems>) => {
        idle.current = busy
        busy = undefined
        finish(data)
      }
      busy.postMessage([schemaJson, argumentsJson])
      timer = setTimeout(() => finish(null), PATIENCE_MS)
    }, PAUSE_MS)
    return () => {
      clearTimeout(timer)
      busy?.terminate()
    }
  }, [schemaJson, argumentsJson])

  useEffect(
    () => () => {
      idle.current?.terminate()
      idle.current = undefined
    },
    [],
  )
  return argumentsJson !== undefined && answer?.schemaJson === schemaJson
    ? answer.problems
    : undefined
}
