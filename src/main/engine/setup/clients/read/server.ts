import type { SourceOptions } from '../../../../../shared/contract/sources.ts'
import type { Target } from '../../../../../shared/contract/target.ts'

/** A value that the client asks its user for, or that an export left out. */
export interface MissingValue {
  /** The variable that stands in the target until the value is given. */
  variable: string
  label: string
  secret: boolean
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
  approved?: string[]
  missing: MissingValue[]
  problems: string[]
  /** It belongs to one project, or follows whichever is open. */
  needsProject: boolean
}

export function blankServer(name: string): Server {
  return { name, options: {}, toolsOff: [], missing: [], problems: [], needsProject: false }
}

const MISSING_PREFIX = 'TOOLWATCH_INPUT_'

/** Prefixed, so that a variable that happens to be set is never sent in place of the value. */
export function variableForMissing(id: string): string {
  return MISSING_PREFIX + id.toUpperCase().replaceAll(/[^A-Z0-9]+/g, '_')
}

/** What an export has in place of a secret. With the Source's id, no answer can reach another Connection. */
export function variableForSecret(sourceId: string, name: string): string {
  return variableForMissing(`${sourceId.slice(0, 8)} ${name}`)
}

export function standsForMissing(variable: string): boolean {
  return variable.startsWith(MISSING_PREFIX)
}
