import type { Database } from 'better-sqlite3'
import type { Instant } from '../../../../shared/domain.ts'
import { sandboxOf } from '../../../../shared/targets/sandbox.ts'
import { sameName } from '../../tenant/names.ts'
import { readSources, writeSource } from '../../tenant/sources/rows.ts'
import type { Present } from './present.ts'

/** A command that was confined after the backup stays so. One that was made anew has its name. */
export function keepSandboxes(db: Database, present: Present, at: Instant): void {
  const live = [...present.sources.values()].filter(({ status }) => status === 'live')
  for (const source of readSources(db)) {
    const { id, name, target } = source
    if (target?.type !== 'stdio' || target.sandbox) continue
    const own = live.find((it) => it.id === id) ?? live.find((it) => sameName(it.name, name))
    const sandbox = own && sandboxOf(own)
    if (sandbox) writeSource(db, { ...source, target: { ...target, sandbox } }, at)
  }
}
