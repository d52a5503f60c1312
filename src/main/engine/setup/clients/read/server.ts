import type { SourceOptions } from '../../../../../shared/contract/sources.ts'
import type { Target } from '../../../../../shared/contract/target.ts'

/** A value that the client asks its user for, or that an export left out. */
export interface MissingValue {
  /** The variable that stands in the target until the value is given. */
  variable: string
  label: string
  secret: boolean
}

/** What the client fills in anew for each of its windows, when it starts a command. */
export interface WindowParts {
  /** The client's own text of such arguments, by their place among the target's. */
  args: Map<number, string>
  /** The client's own text of such variables, and of those that the command's name needs. */
  env: Record<string, string>
  /** The folder to start in. */
  folder: boolean
  /** Some of it is known only to the client, and to no shell. */
  needsClient: boolean
  /** The command names a path that depends on the folder that it starts in. */
  hasRelativePath: boolean
}

/** One entry of a config, in our terms. Its target still holds its secrets. */
export interface Server {
  name: string
  /** Absent when the entry cannot become a Connection; `problems` says why. */
  target?: Target
  options: Partial<SourceOptions>
  toolsOff: string[]
  /** When present, every other Tool is off. */
  toolsOn?: string[]
  /** Of an export: the Tools that awaited review. */
  withheld?: string[]
  /** Of an export: the hashes of the definitions that were approved. */
  approved?: { tools: string[]; items: string[] | undefined }
  missing: MissingValue[]
  problems: string[]
  /** Absent when the entry is the same in every window. */
  perWindow?: WindowParts
}

export function blankServer(name: string): Server {
  return { name, options: {}, toolsOff: [], missing: [], problems: [] }
}

const MISSING_PREFIX = 'TOOLWATCH_INPUT_'

/** Prefixed, so that a variable that happens to be set is never sent in place of the value. */
export function variableForMissing(id: string): string {
  return MISSING_PREFIX + id.toUpperCase().replaceAll(/[^A-Z0-9]+/g, '_')
}

export function standsForMissing(variable: string): boolean {
  return variable.startsWith(MISSING_PREFIX)
}
