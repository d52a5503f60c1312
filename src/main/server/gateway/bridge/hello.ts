import { isAbsolute } from 'node:path'
import { z } from 'zod'
import { nestsDeeperThan, parseObject } from '../../../../mcp/json.ts'
import { MIB } from '../../../../shared/limits.ts'
import type { SessionStart } from '../../../engine/live/sessions/client-sessions.ts'

/** No system starts a process with more arguments and variables than this. */
const HELLO_CHARACTERS = 4 * MIB
const HELLO_LEVELS = 3

const KEY = /^[\w-]{16,128}$/

const launch = z.object({
  folder: z.string().refine(isAbsolute),
  env: z.record(z.string(), z.string()),
  args: z.array(z.string()),
})

/**
 * Undefined for a line that is no hello. An Agent's token alone never chooses what a process runs
 * with, so a hello without the proof gives only its key.
 */
export function readHello(
  line: string,
  isProof: (given: unknown, key: string) => boolean,
): (Pick<SessionStart, 'key' | 'launch'> & { pulse?: true }) | undefined {
  if (line.length > HELLO_CHARACTERS || nestsDeeperThan(line, HELLO_LEVELS)) return undefined
  const { key, proof, launch: given, pulse } = parseObject(line) ?? {}
  if (typeof key !== 'string' || !KEY.test(key)) return undefined
  if (pulse === true) return { key, launch: undefined, pulse }
  if (!isProof(proof, key)) return { key, launch: undefined }
  const { data } = launch.safeParse(given)
  return data && { key, launch: data }
}
