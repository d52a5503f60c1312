import { hash } from 'node:crypto'
import { revealed } from '../../../shared/invisible.ts'
import { counted, shortened } from '../../../shared/text.ts'
import type { VersionChange } from '../catalog/catalog.ts'
import type { Core } from '../core.ts'
import { diffVersions, versionPair } from './versions.ts'

async function announce(core: Core, change: VersionChange): Promise<void> {
  const { source, previousVersionId: from, versionId: to } = change
  if (from === undefined || source.options.muted) return
  const diff = await diffVersions(core.db, versionPair(core.db, source, { from, to }))
  const [first] = diff.tools
  if (!first?.breaking) return
  const name = revealed(shortened(first.native_tool_name, 60))
  const others = diff.breaking > 1 ? ` And ${counted(diff.breaking - 1, 'more Tool')}.` : ''
  core.notices.raise({
    // By content, so that a server that flips between two catalogs is announced once.
    key: `breaking ${source.id} ${hash('sha256', JSON.stringify(diff.tools.slice(0, diff.breaking)))}`,
    source,
    title: `${source.name} changed in a breaking way`,
    body: `${name}: ${first.changes[0]?.message ?? ''}${others}`,
    route: `/sources/${source.id}?tab=changes&from=${from}&to=${to}`,
  })
}

export function watchBreakingChanges(core: Core): void {
  core.catalog.onVersion((change) => {
    announce(core, change).catch((error: unknown) => {
      core.log.error({ err: error }, 'Could not compare two catalog versions')
    })
  })
}
