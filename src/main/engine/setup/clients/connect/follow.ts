import type { Log } from '../../../base/log.ts'
import type { Catalog, VersionChange } from '../../../tenant/catalog/catalog.ts'
import { readVersion } from '../../../tenant/catalog/versions.ts'
import type { ConnectDeps } from './deps.ts'
import { adoptSetups, noteChoice, readSetups } from './setups.ts'

export interface FollowDeps extends Pick<ConnectDeps, 'home' | 'db' | 'agents' | 'sources'> {
  catalog: Catalog
  log: Log
}

/** A client that allowed only some of a server's Tools does not get those that it adds later. */
function switchOffUnlisted(deps: FollowDeps, { source, previousVersionId }: VersionChange): void {
  for (const { edit, agent: link } of Object.values(readSetups(deps))) {
    const allowed = link.toolsOn[source.id]
    const agent = deps.agents.get(link.id)
    if (!edit || !allowed || !agent?.sourceIds.has(source.id)) continue
    const before = previousVersionId === undefined ? [] : readVersion(deps.db, previousVersionId)
    const decided = new Set([...allowed, ...before.map(({ nativeName }) => nativeName)])
    const added = new Set(deps.catalog.toolsOf(source).keys()).difference(decided)
    if (added.size > 0) deps.agents.regrant(agent, { switchedOff: new Map([[source.id, added]]) })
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
