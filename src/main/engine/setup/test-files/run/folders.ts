import { cpSync, mkdirSync, mkdtempSync, realpathSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { reading } from '../../text-files.ts'
import type { TestFile } from '../format/read.ts'
import type { Test } from '../format/schema.ts'
import { folderOf, serverEntryOf } from '../format/server.ts'

/** What `${dir}` and `${tmp}` stand for in one test. */
export class Folders {
  readonly dir: string
  readonly #fixtures: string | undefined
  readonly #place: string | undefined
  #tmp: string | undefined

  /** `place` is where `tmp` goes, if not among the system's temporary files. */
  constructor(file: TestFile, test: Test, place?: string) {
    this.dir = folderOf(file)
    const { fixtures } = serverEntryOf(file, test) ?? {}
    this.#fixtures = fixtures && resolve(this.dir, fixtures)
    this.#place = place
  }

  /** Made at its first use, and named without links, as servers name it in their replies. */
  get tmp(): string {
    if (this.#tmp) return this.#tmp
    // One that is there may be in use by the Playground's server.
    if (this.#place && !mkdirSync(this.#place, { recursive: true })) return this.#place
    const tmp = this.#place ?? realpathSync.native(mkdtempSync(join(tmpdir(), 'toolwatch-')))
    this.#tmp = tmp
    const fixtures = this.#fixtures
    // A link that was copied as one would let the test change the original.
    const options = { recursive: true, dereference: true }
    if (fixtures) reading(fixtures, () => cpSync(fixtures, tmp, options))
    return tmp
  }

  async renew(): Promise<string> {
    await this.clear()
    return this.tmp
  }

  /** A folder that the server made undeletable is no failure of the test. */
  async clear(): Promise<void> {
    const made = this.#tmp ?? this.#place
    this.#tmp = undefined
    if (made) await rm(made, { recursive: true, force: true, maxRetries: 3 }).catch(() => {})
  }
}
