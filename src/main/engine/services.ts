import { Agents } from './agents/agents.ts'
import { Offers } from './agents/offers.ts'
import { startUpkeep } from './analytics/upkeep.ts'
import { Calls } from './calls/calls.ts'
import { Pauses } from './calls/pauses.ts'
import { Approvals } from './catalog/approvals.ts'
import { Catalog } from './catalog/catalog.ts'
import { Checks } from './checks/checks.ts'
import type { Core } from './core.ts'
import { Heartbeat } from './heartbeat.ts'
import { OAuth } from './oauth/index.ts'
import { createToolSearch } from './search/index.ts'
import { Secrets } from './secrets/secrets.ts'
import { SettingsStore } from './settings.ts'
import { Sources } from './sources/sources.ts'
import { Upstreams } from './sources/upstreams.ts'
import { CommitQueue } from './store/commit-queue.ts'
import { explainStoreError } from './store/errors.ts'
import { openStore, storeFile } from './store/open.ts'
import { followTelemetrySetting } from './telemetry/index.ts'

/** A constructor may use only the parts made before it. */
function build(core: Core): void {
  core.commits = new CommitQueue(core.db)
  core.settings = new SettingsStore(core)
  core.tenantId = core.settings.tenantId()
  core.secrets = new Secrets(core)
  core.sources = new Sources(core)
  core.oauth = new OAuth(core)
  core.upstreams = new Upstreams(core)
  core.catalog = new Catalog(core)
  core.approvals = new Approvals(core)
  core.search = createToolSearch(core)
  core.checks = new Checks(core)
  core.heartbeat = new Heartbeat(core)
  core.agents = new Agents(core)
  core.offers = new Offers(core)
  core.pauses = new Pauses(core)
  core.calls = new Calls(core)
}

/** Opens the store, puts every service on `core` and starts them. Returns their stop function. */
export function startServices(core: Core): () => Promise<void> {
  const db = (core.db = openStore(storeFile(core.home)))
  let stopUpkeep: () => void
  try {
    build(core)
    stopUpkeep = startUpkeep(core)
  } catch (error) {
    db.close()
    throw explainStoreError(error, db.name)
  }
  const stopTelemetry = followTelemetrySetting(core)
  if (core.scheduled) {
    core.heartbeat.start()
    core.checks.checkAll(core.firstChecksInMs)
  }

  return async () => {
    core.checks.stop()
    core.heartbeat.stop()
    await Promise.all([core.upstreams.closeAll(), core.calls.stop(), core.sources.settled()])
    await core.oauth.stop()
    await core.commits.add(() => {}).catch(() => {})
    await stopTelemetry()
    stopUpkeep()
    db.close()
  }
}
