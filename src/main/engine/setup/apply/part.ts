import type { Change, Kept } from '../../../../shared/contract/apply.ts'
import type { InputUses } from '../clients/exported/asked.ts'
import type { UserHome } from '../clients/exported/home.ts'
import type { ApplyDeps } from './deps.ts'
import type { ExportFile } from './file.ts'
import type { Match } from './match.ts'

export interface Planning {
  deps: ApplyDeps
  home: UserHome
  file: ExportFile
  uses: InputUses
  /** By folded name. */
  matches: ReadonlyMap<string, Match>
  prune: boolean
}

/** One change, as it is shown and as it is made. */
export interface Step {
  change: Change
  /** The id of what it changes, if that exists already. */
  id: string | null
  /** Runs inside the one transaction. */
  write?: () => void
}

/** What is planned for one kind of thing. */
export interface Part<Own extends Step = Step> {
  steps: Own[]
  kept: Kept[]
}

/** `muted: false → true`, in the file's own words, or nothing if the two are the same. */
export function shift(field: string, from: unknown, to: unknown): string[] {
  const [before, after] = [JSON.stringify(from ?? null), JSON.stringify(to ?? null)]
  return before === after ? [] : [`${field}: ${before} → ${after}`]
}
