import { execFileSync } from 'node:child_process'
import { hash } from 'node:crypto'
import { constants, copyFileSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { MIGRATIONS } from '../../src/main/engine/base/store/migrations.ts'
import { storeFile } from '../../src/main/engine/base/store/open.ts'
import type { Invoke } from '../../src/shared/contract/index.ts'
import { eventually, ROOT, scratchFolder } from './processes.ts'

/** Options of scripts/demo-data.ts. */
const SIZES = {
  usual: ['--sources', '10', '--tools', '2000', '--calls', '100000'],
  large: ['--large'],
  huge: ['--large', '--calls', '10000000'],
}

export type DataSize = keyof typeof SIZES

/** A demo data folder, made once for each day and database format. */
export function cachedData(size: DataSize): string {
  const edition = hash('sha256', new Date().toDateString() + MIGRATIONS.join()).slice(0, 8)
  const folder = join(tmpdir(), 'toolwatch-bench-data', size)
  const stamp = join(folder, `made-${edition}`)
  if (existsSync(stamp)) return folder
  console.error(`Making the ${size} data in ${folder}`)
  rmSync(folder, { recursive: true, force: true })
  mkdirSync(folder, { recursive: true })
  execFileSync(process.execPath, [join(ROOT, 'scripts/demo-data.ts'), folder, ...SIZES[size]])
  writeFileSync(stamp, '')
  return folder
}

/** The same data in a scratch folder, for a part that changes it. */
export function copyOfData(stack: AsyncDisposableStack, size: DataSize): string {
  const home = scratchFolder(stack)
  copyFileSync(storeFile(cachedData(size)), storeFile(home), constants.COPYFILE_FICLONE)
  return home
}

/** Waits until every Source has had the Check that start-up gives it. */
export function firstChecksDone(invoke: Invoke, startedAt: number): Promise<void> {
  return eventually(async () => {
    const { sources } = await invoke('sources.list', {})
    const due = sources.find(
      ({ deleted, last_check }) =>
        !deleted && Date.parse(last_check?.finished_at ?? '') < startedAt,
    )
    if (due) throw new Error(`${due.source_name} has not been checked`)
  })
}
