import type { Source } from '../../../../../shared/contract/sources.ts'
import type { Paired } from '../pairing/pairing.ts'
import type { ConfigEntry } from '../read/entries.ts'
import type { Standing } from './client-agent.ts'

export interface EntryVerdict {
  assigned: boolean
  staysBecause: string | null
}

/** Given no folders, the reference file server takes them from the client's roots. */
function usesRoots({ target }: ConfigEntry): boolean {
  return target?.type === 'stdio' && /server-filesystem(@\S+)?$/.test(target.args.at(-1) ?? '')
}

/** Why the client must not get the server's Tools through the gateway at all. */
function whyNotAssigned(entry: ConfigEntry, source: Source): string | undefined {
  if (entry.needsProject) return 'It depends on the open project, and the gateway serves them all.'
  if (usesRoots(entry)) return 'It asks the client for roots, which the gateway does not relay.'
  if (entry.options.enabled === false) return 'It is switched off in the client.'
  if (entry.toolsOn && source.last_observed_at === null) {
    return 'Only some of its Tools are on, and no Check has listed the others yet.'
  }
  return undefined
}

/** What the client would lose if it had the server only through the gateway. */
function lossBehindGateway(source: Source): string | undefined {
  const { last_check: check, retained_tool_count: all, compatible_tool_count: offered } = source
  if (!source.enabled) return 'It is disabled.'
  if (!source.calls_allowed) return 'Toolwatch is blocking its Calls.'
  if (!check?.ok) return 'Its last Check in Toolwatch did not succeed.'
  if (source.awaiting_review_count > 0) return 'Some of its Tools await review.'
  if (source.contract === 'strict') {
    return `Its Connection has the strict contract, which refuses images and large results.`
  }
  const extras = [
    check.server?.has_prompts && 'prompts',
    check.server?.has_resources && 'resources',
  ]
  const lost = extras.filter(Boolean).join(' and ')
  if (lost !== '') return `It has ${lost}, which the gateway does not relay.`
  return offered < all
    ? `${all - offered} of its Tools are incompatible with the gateway.`
    : undefined
}

/** `inOurFile`: the entry is in the one list that `connect` edits. */
export function verdictOn(
  { entry, inOurFile }: { entry: ConfigEntry; inOurFile: boolean },
  source: Source,
  { declined, byHand }: Standing,
): EntryVerdict {
  if (declined.has(source.source_id)) {
    return { assigned: false, staysBecause: 'You unassigned it from the Agent.' }
  }
  const apart = whyNotAssigned(entry, source)
  if (apart) {
    const kept = byHand.has(source.source_id) ? ' The Agent keeps it, since you assigned it.' : ''
    return { assigned: false, staysBecause: apart + kept }
  }
  const elsewhere = inOurFile ? null : `It is in ${entry.file?.path}, which is not changed.`
  return { assigned: true, staysBecause: lossBehindGateway(source) ?? elsewhere }
}

export function verdictWithoutSource(
  entry: ConfigEntry,
  { renewal, wasDeleted }: Paired,
): EntryVerdict {
  const cause = [
    !entry.target && entry.problems.join(' '),
    renewal && 'Its secret has changed since it was imported. Import it again.',
    wasDeleted && 'Its Connection was deleted.',
  ].find((sentence) => typeof sentence === 'string')
  return { assigned: false, staysBecause: cause ?? 'It has not been imported.' }
}
