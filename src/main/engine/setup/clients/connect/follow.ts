import { CLIENT_IDS } from '../../../../../shared/client-ids.ts'
import type { Log } from '../../../base/log.ts'
import type { Catalog, VersionChange } from '../../../tenant/catalog/catalog.ts'
import { readVersion } from '../../../tenant/catalog/versions.ts'
import { ruleMatches } from '../known/tool-rules.ts'
import type { ConnectDeps } from './deps.ts'
import { adoptSetups, noteChoice, readSetups, recordSetup } from './setups.ts'

export interface FollowDeps extends Pick<ConnectDeps, 'home' | 'db' | 'agents' | 'sources'> {
  catalog: Catalog
  log: Log
}

/** A Tool that a server adds later is off if the client's allow list or deny rules would have it so. */
function switchOffUnlisted(deps: FollowDeps, { source, previousVersionId }: VersionChange): void {
  const setups = readSetups(deps)
  for (const client of CLIENT_IDS) {
    const { edit, agent: link } = setups[client] ?? {}
    if (!edit || !link) continue
    const allowed = link.toolsOn[source.id]
    const denials = link.denied[source.id]
    const agent = deps.agents.get(link.id)
    if (!(allowed ?? denials) || !agent?.sourceIds.has(source.id)) continue
    const before = previousVersionId === undefined ? [] : readVersion(deps.db, previousVersionId)
    const isOff = (tool: string): boolean =>
      allowed?.includes(tool) === false ||
      (denials ?? []).some(({ prefix, pattern }) => ruleMatches(pattern, prefix + tool))
    const added = new Set(deps.catalog.toolsOf(source).keys().filter(isOff)).difference(
      new Set(before.map(({ nativeName }) => nativeName)),
    )
    if (added.size === 0) continue
    const fresh = added.difference(agent.switchedOff.get(source.id) ?? new Set())
    deps.agents.regrant(agent, { switchedOff: new Map([[source.id, added]]) })
    link.toolsOff[source.id] = [...(link.toolsOff[source.id] ?? []), ...fresh]
    recordSetup(deps, client, { edit, agent: link })
  }
}

/** Keeps the set-ups of clients in step with what happens elsewhere, for the engine's life. */
export function followChanges(deps: FollowDeps): void {
  // A file that cannot be used stops neither the engine nor a Check. Connect and undo report it.
  function attempt(work: () => void): void {
    try {
      work()
    } catch (error) {
      deps.log.error({ err: error }, 'The set-ups of clients could not be kept up to date')
    }
  }
  attempt(() => adoptSetups(deps.home, deps.db))
  deps.agents.chosen.on(({ agent, sourceIds, assigned }) =>
    attempt(() => noteChoice(deps, agent.id, sourceIds, assigned)),
  )
  deps.catalog.replaced.on((change) => attempt(() => switchOffUnlisted(deps, change)))
  // A Connection added under a deleted one's name gets its id, but may be any other server.
  deps.sources.saving.on(({ source, before, after }) => {
    if (before.status === 'live' || after.status !== 'live') return
    deps.db.prepare("UPDATE imported_entries SET source_id = '' WHERE source_id = ?").run(source.id)
  })
}
