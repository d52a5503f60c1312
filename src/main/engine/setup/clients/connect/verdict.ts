import { dirname } from 'node:path'
import type { Source } from '../../../../../shared/contract/sources.ts'
import { ToolwatchError } from '../../../../../shared/errors.ts'
import { counted } from '../../../../../shared/text.ts'
import { projectOf } from '../read/entries.ts'
import type { Standing } from './client-agent.ts'
import { argsFor, hasOwnLaunch, willFollow, type Asked } from './lead.ts'
import { isInProjectFile, isOrphan, type Listed } from './survey.ts'

/** What `connect` does with one of the client's servers. */
export interface EntryVerdict {
  /** `rerouted`: under its own key. `cut`: out of the file, for the combined entry. */
  fate: 'rerouted' | 'cut' | 'stays'
  assigned: boolean
  staysBecause: string | null
  notes: string[]
}

function stays(staysBecause: string): EntryVerdict {
  return { fate: 'stays', assigned: false, staysBecause, notes: [] }
}

function leadsThroughGateway({ wasCut, rerouted }: Listed): boolean {
  return wasCut || rerouted !== undefined
}

/** By the bridge, such a server gets from its client what no Check of ours would have. */
export function isCompletedByClient(one: Listed, asked: Asked): boolean {
  const parts = one.entry.perWindow
  if (!parts || asked.combined || !willFollow(one, asked)) return false
  return !asked.http || parts.needsClient || parts.hasRelativePath
}

function checkFailure({ enabled, needs_client, last_check: check }: Source): string | undefined {
  if (!enabled) return 'Its Connection is disabled.'
  if (needs_client) return 'Its Connection runs only with what a client’s window gives it.'
  if (check?.ok) return undefined
  return `Its last Check in Toolwatch did not succeed. ${check?.failure?.message ?? ''}`.trim()
}

/** What Toolwatch holds back of a server that the client gets through it. */
function limitsOn(source: Source, { combined }: Asked): string[] {
  const incompatible = source.retained_tool_count - source.compatible_tool_count
  return [
    !source.enabled && 'Its Connection is disabled.',
    !source.calls_allowed && 'Toolwatch is blocking its Calls.',
    source.awaiting_review_count > 0 && 'Some of its Tools await review.',
    source.contract === 'strict' &&
      'Its Connection has the strict contract, which carries only Tools and text. Switch it to extended for the rest.',
    combined &&
      incompatible > 0 &&
      `The one entry leaves out ${counted(incompatible, 'incompatible Tool')}.`,
  ].filter((note) => note !== false)
}

function terminalWarning({ ofTerminal = [] }: Listed): string | undefined {
  if (ofTerminal.length === 0) return undefined
  return `Toolwatch has ${ofTerminal.join(', ')} only from the terminal that started it, and will not when a client starts it. Set that in your login shell, or put the value in the Connection.`
}

function whyNotRerouted(one: Listed, source: Source, asked: Asked): string | undefined {
  const parts = one.entry.perWindow
  if (!source.enabled) return checkFailure(source)
  if (isCompletedByClient(one, asked)) {
    if (!parts?.args.size || argsFor(one)) return undefined
    return 'The client fills in some of its arguments, and its Connection now has others.'
  }
  if (parts?.needsClient) {
    return 'The client completes it for each window, and its Connection is shared or does not follow the client.'
  }
  return checkFailure(source)
}

function whyNotCombined(one: Listed, source: Source): string | undefined {
  const { entry, place, inMainList } = one
  const withoutCombined = 'It can be connected under its own key.'
  if (projectOf(entry) !== undefined) {
    return `It belongs to one project, and the one entry serves them all. ${withoutCombined}`
  }
  if (!inMainList) return `It is in ${place.file}, where the one entry is not. ${withoutCombined}`
  if (entry.options.enabled === false) return 'It is switched off in the client.'
  if (one.wasCut) return undefined
  const parts = entry.perWindow
  if (parts?.needsClient || (parts?.hasRelativePath && !source.follow_client)) {
    return `The client completes it for each window. ${withoutCombined}`
  }
  // Its last Check may have passed through a session, whose entry gave it these.
  if (one.rerouted && source.enabled && one.unset?.length) {
    return `Only its own entry gives it ${one.unset.join(', ')}. ${withoutCombined}`
  }
  if (source.enabled && one.ofTerminal?.length) return terminalWarning(one)
  // The one entry lists from the catalog, so there even a connected server needs its Checks.
  return one.rerouted && !source.enabled ? undefined : checkFailure(source)
}

function withoutSource({ entry, renewal }: Listed): EntryVerdict {
  if (!entry.target) return stays(entry.problems.join(' '))
  if (renewal) return stays('Its secret has changed since it was imported. Import it again.')
  return stays('It has not been imported.')
}

/**
 * Only an undo gives the client back its direct way to a server that the user has blocked, disabled,
 * unassigned or deleted here. Until then its entry leads to the gateway, which refuses it.
 */
function barred(one: Listed, { combined }: Asked, why: string): EntryVerdict {
  if (!leadsThroughGateway(one)) return stays(why)
  const notes = [`${why} The client gets nothing from it, until Undo puts its entry back.`]
  const fate = combined && one.inMainList ? 'cut' : 'rerouted'
  return { fate, assigned: false, staysBecause: null, notes }
}

/** For a server that the combined entry cannot have. */
function keptApart(one: Listed, source: Source, asked: Asked, why: string): EntryVerdict {
  const isHeld = isOrphan(one) || !source.calls_allowed || !source.enabled
  return isHeld ? barred(one, asked, why) : stays(why)
}

function verdictOn(one: Listed, asked: Asked, { declined, byHand }: Standing): EntryVerdict {
  const { source, place } = one
  if (isInProjectFile(one)) return stays('It is in a project’s own file, which is never written.')
  if (!source) {
    return one.wasDeleted ? barred(one, asked, 'Its Connection was deleted.') : withoutSource(one)
  }
  if (declined.has(source.source_id)) return barred(one, asked, 'You unassigned it from the Agent.')
  const notes = [...limitsOn(source, asked), terminalWarning(one) ?? []].flat()
  const goes = { assigned: true, staysBecause: null, notes }
  if (!asked.combined) {
    if (asked.print && place.file !== asked.file) return stays(`It is in ${place.file}.`)
    const why = leadsThroughGateway(one) ? undefined : whyNotRerouted(one, source, asked)
    return why === undefined ? { ...goes, fate: 'rerouted' } : stays(why)
  }
  const why = whyNotCombined(one, source)
  // The one entry lists what the user assigned in any case.
  if (why === undefined || (one.inMainList && byHand.has(source.source_id))) {
    return { ...goes, fate: 'cut' }
  }
  return keptApart(one, source, asked, why)
}

/**
 * In one window, an entry hides another of its name, and a server that stays would also be listed
 * by the one entry if that had its Source.
 */
function twinOf(one: Listed, staying: Listed[]): Listed | undefined {
  return staying.find(
    ({ entry, place, source }) =>
      (projectOf(entry) !== undefined || dirname(place.file) === dirname(one.place.file)) &&
      (place.name === one.place.name || (source && source.source_id === one.source?.source_id)),
  )
}

/**
 * The one entry would start such a server without the user's changes. Its bridge entry cannot stay
 * beside the one entry either: that needs the Source assigned, which would list its Tools twice.
 */
function refuseLosingEdits(judged: (Listed & EntryVerdict)[]): void {
  const edited = judged.filter((one) => one.fate === 'cut' && one.assigned && hasOwnLaunch(one))
  if (edited.length === 0) return
  const names = edited.map(({ place }) => `"${place.name}"`).join(', ')
  throw new ToolwatchError(
    'invalid_input',
    `The one entry cannot carry the variables or arguments that you changed in ${names}. Make the same changes in the Connection, or keep each server under its own key.`,
  )
}

export function verdictsOn(
  listed: Listed[],
  asked: Asked,
  standing: Standing,
): (Listed & EntryVerdict)[] {
  const judged = listed.map((one) => ({ ...one, ...verdictOn(one, asked, standing) }))
  if (!asked.combined) return judged
  const staying = judged.filter(
    ({ fate, entry }) => fate !== 'cut' && entry.options.enabled !== false,
  )
  for (const one of judged) {
    const { source, assigned } = one
    const twin =
      source && assigned && !standing.byHand.has(source.source_id) && twinOf(one, staying)
    if (!twin) continue
    const where = projectOf(twin.entry) ?? twin.place.file
    const why = `The client would list its Tools twice, since "${twin.place.name}" stays in ${where}.`
    Object.assign(one, keptApart(one, source, asked, why))
  }
  refuseLosingEdits(judged)
  return judged
}
