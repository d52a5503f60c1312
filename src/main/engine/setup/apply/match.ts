import { setImmediate } from 'node:timers/promises'
import type { MissingValue } from '../../../../shared/contract/apply.ts'
import type { ExportedConnection } from '../../../../shared/contract/backup.ts'
import type { SourceOptions } from '../../../../shared/contract/sources.ts'
import type { Target } from '../../../../shared/contract/target.ts'
import { messageOf, ToolwatchError } from '../../../../shared/errors.ts'
import type { Lifted } from '../../../../shared/targets/lift.ts'
import { folded } from '../../tenant/names.ts'
import { blankSource, type SourceRecord } from '../../tenant/sources/source.ts'
import { secretKey } from '../../tenant/sources/target-secrets.ts'
import { validTarget } from '../../upstream/targets/rules.ts'
import { secretPlaces } from '../../upstream/targets/secret-places.ts'
import { askedOf, type InputUses } from '../clients/exported/asked.ts'
import type { UserHome } from '../clients/exported/home.ts'
import { inputPlaces, wantedBy } from '../clients/exported/inputs.ts'
import { withOwnValues } from '../clients/exported/own-values.ts'
import { type Fault, optionsOf } from '../clients/exported/read.ts'
import { unsetVariables } from '../clients/pairing/unset-variables.ts'
import type { ApplyDeps } from './deps.ts'
import { type ExportFile, faultsIn } from './file.ts'

type Missing = Omit<MissingValue, 'source_id'>

/** A Connection of the file, and the Source that it is or will be. */
export interface Match {
  entry: ExportedConnection
  options: SourceOptions
  source: SourceRecord
  /** The target as the file has it. */
  wanted: Target
  /** The target that it will have, with the secrets that the file spells out still in it. */
  target: Target
  /** Undefined when the stored target stays. */
  lifted: Lifted | undefined
  missing: Missing[]
}

interface Matching {
  deps: ApplyDeps
  home: UserHome
  file: ExportFile
  uses: InputUses
}

/** The file's target, with what this user has entered for it. */
async function targetFor(
  { deps, home, file, uses }: Matching,
  wanted: Target,
  source: SourceRecord | undefined,
): Promise<Target> {
  let target = wanted
  if (!source?.target) return uses.withoutOthers(wanted, target)
  const { id, name, target: stored } = source
  // An export of format 1 had no way to speak of a sandbox.
  if (file.toolwatch_export === 1 && target.type === 'stdio' && stored.type === 'stdio') {
    target = { sandbox: stored.sandbox, ...target }
  }
  const read = (secret: string): Promise<string | undefined> =>
    deps.secrets.read(secretKey(id, stored, secret)).catch((error: unknown) => {
      const message = `"${name}" cannot be compared with the file, since its secrets cannot be read. ${messageOf(error)}`
      throw new ToolwatchError('keychain_unavailable', message, { cause: error })
    })
  const own = await withOwnValues(target, home.settled(stored, source.options.follow_client), {
    home,
    asked: askedOf(deps.settings, id),
    read,
  })
  return uses.withoutOthers(wanted, own?.target ?? target, own && stored)
}

/** What the Connection will lack before it can work. */
async function missingOf({ deps }: Matching, match: Omit<Match, 'missing'>): Promise<Missing[]> {
  const { entry, source, target } = match
  const of = { connection: entry.name }
  const stored = [...secretPlaces(target)]
    .filter(
      ([name]) => source.target && !deps.secrets.entryOf(secretKey(source.id, source.target, name)),
    )
    .map(([, place]) => ({ ...of, place, variable: null }))
  const inputs: Missing[] = []
  for (const [variable, place] of inputPlaces(target)) {
    if (!deps.env[variable] && !(await deps.shellEnv())[variable])
      inputs.push({ ...of, place, variable })
  }
  const unset = (await unsetVariables(deps, target)).map((variable) => ({
    ...of,
    place: null,
    variable,
  }))
  return [...stored, ...inputs, ...unset]
}

/** A name means the live Source, or else the deleted Connection whose history it takes over. */
function sourcesByName({ sources }: ApplyDeps): Map<string, SourceRecord> {
  const deleted = sources.all().filter(({ status, kind }) => status === 'deleted' && kind === 'mcp')
  return new Map([...deleted, ...sources.live()].map((source) => [folded(source.name), source]))
}

/** Throws if any Connection of the file could not be saved here. */
export async function matchConnections(matching: Matching): Promise<Match[]> {
  const { deps, home, file } = matching
  const byName = sourcesByName(deps)
  const matches: Match[] = []
  const faults: Fault[] = []
  for (const [at, entry] of file.connections.entries()) {
    const known = byName.get(folded(entry.name))
    if (known?.kind === 'sdk') {
      const message = `"${known.name}" is a Tool Host here. Rename one of the two`
      faults.push({ place: ['connections', at, 'name'], message })
      continue
    }
    const options = optionsOf(entry)
    const wanted = wantedBy(entry, home)
    const target = await targetFor(matching, wanted, known)
    const source = known ?? blankSource('mcp', entry.name)
    const lifted = deps.targets.lift(source.id, target, source.target)
    const settled = (it: Target): Target => home.settled(it, options.follow_client)
    const stays =
      source.target !== null &&
      lifted.secrets.size === 0 &&
      home.same(settled(lifted.target), settled(source.target))
    if (!stays) {
      const place = ['connections', at, 'target']
      faults.push(...faultsIn(place, () => validTarget(target, options.follow_client)))
    }
    const match = {
      entry,
      options,
      source,
      target,
      wanted,
      lifted: stays ? undefined : lifted,
    }
    matches.push({ ...match, missing: await missingOf(matching, match) })
    // Little of this has to wait for I/O, so Calls would otherwise wait for the whole file.
    await setImmediate()
  }
  if (faults.length > 0) throw file.refusal(faults)
  return matches
}
