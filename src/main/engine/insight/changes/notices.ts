import { hash } from 'node:crypto'
import type { Database } from 'better-sqlite3'
import { revealed } from '../../../../shared/invisible.ts'
import { counted, shortened } from '../../../../shared/text.ts'
import type { Log } from '../../base/log.ts'
import type { Notices } from '../../base/notices.ts'
import type { VersionChange, Catalog } from '../../tenant/catalog/catalog.ts'
import { diffVersions, versionPair } from './versions.ts'

interface BreakingChangeDeps {
  db: Database
  log: Log
  notices: Notices
  catalog: Catalog
}

async function announce(deps: BreakingChangeDeps, change: VersionChange): Promise<void> {
  const { source, previousVersionId: from, versionId: to } = change
  if (from === undefined || source.options.muted) return
  const diff = await diffVersions(deps.db, versionPair(deps.db, source, { from, to }))
  const [first] = diff.tools
  if (!first?.breaking) return
  const name = revealed(shortened(first.native_tool_name, 60))
  const others = diff.breaking > 1 ? ` And ${counted(diff.breaking - 1, 'more Tool')}.` : ''
  deps.notices.raise({
    // By content, so that a server that flips between two catalogs is announced once.
    key: `breaking ${source.id} ${hash('sha256', JSON.stringify(diff.tools.slice(0, diff.breaking)))}`,
    title: `${source.name} changed in a breaking way`,
    body: `${name}: ${first.changes[0]?.message ?? ''}${others}`,
    route: `/sources/${source.id}?tab=changes&from=${from}&to=${to}`,
  })
}

export function watchBreakingChanges(deps: BreakingChangeDeps): void {
  deps.catalog.replaced.on((change) => {
    announce(deps, change).catch((error: unknown) => {
      deps.log.error({ err: error }, 'Could not compare two catalog versions')
    })
  })
}
