import { isDeepStrictEqual } from 'node:util'
import type { Database } from 'better-sqlite3'
import type { PlaygroundState } from '../../../../shared/contract/playground-session.ts'
import { messageOf } from '../../../../shared/errors.ts'
import { SECOND, timestamp } from '../../../../shared/time.ts'
import type { Cancel } from '../../base/clock.ts'
import { OwnWrites } from '../../base/own-writes.ts'
import { turns, within } from '../../base/pacing.ts'
import { durably } from '../../base/store/open.ts'
import { watchFolder } from '../../base/watch-folder.ts'
import { isChecked, type SourceRecord } from '../../tenant/sources/source.ts'
import type { Sources } from '../../tenant/sources/sources.ts'
import { folderOf } from './command-folder.ts'
import type { HeardDeps } from './heard.ts'
import { assertEnabled, type Playground } from './playground.ts'

interface FolderWatchesDeps extends HeardDeps {
  db: Database
  /** False when a command has opened the data folder, and nothing runs unasked. */
  scheduled: boolean
  sources: Sources
  playground: Playground
}

type Watching = NonNullable<PlaygroundState['watching']>

interface FolderWatch {
  folder: string
  last: Watching['last']
  ownWrites: OwnWrites
  /** The files that have changed since the latest restart began. */
  changed: Set<string>
  isRestarting: boolean
  stop?: Cancel
}

/** How long a restart waits for the Playground's running Calls. */
const RUNS_MS = 10 * SECOND
const SHOWN_FILES = 20

/** The commands that are restarted when their files change. */
export class FolderWatches {
  readonly #deps: FolderWatchesDeps
  readonly #watches = new Map<SourceRecord, FolderWatch>()
  readonly #inTurn = turns()
  #stopped = false

  constructor(deps: FolderWatchesDeps) {
    this.#deps = deps
    deps.sources.saved.on(({ source, before, after }) => {
      if (isChecked(after) && isDeepStrictEqual(before.target, after.target)) return
      this.#close(source)
      this.#resume(source)
    })
    for (const id of this.#chosen()) this.#resume(deps.sources.find(id))
  }

  of(source: SourceRecord): Watching | null {
    const watch = this.#watches.get(source)
    if (!watch) return null
    const { mask } = this.#deps.masker
    const ignored = watch.ownWrites.files.slice(0, SHOWN_FILES).map(mask)
    return { folder: mask(watch.folder), ignored, last: watch.last }
  }

  start(source: SourceRecord): Promise<void> {
    return this.#inTurn(async () => {
      await this.#open(source)
      this.#choose(source, true)
    })
  }

  end(source: SourceRecord): Promise<void> {
    return this.#inTurn(async () => {
      this.#choose(source, false)
      this.#close(source)
    })
  }

  /** The Playground's restart, with what the server writes meanwhile seen as its own. */
  restart(source: SourceRecord): Promise<string | null> {
    const restart = (): Promise<string | null> => this.#deps.playground.restart(source)
    return this.#watches.get(source)?.ownWrites.during(restart) ?? restart()
  }

  stop(): void {
    this.#stopped = true
    for (const source of this.#watches.keys()) this.#close(source)
  }

  #chosen(): string[] {
    return this.#deps.db
      .prepare<[], string>('SELECT source_id FROM playground_watches')
      .pluck()
      .all()
  }

  #choose(source: SourceRecord, on: boolean): void {
    const { db } = this.#deps
    const sql = on
      ? 'INSERT OR IGNORE INTO playground_watches VALUES (?)'
      : 'DELETE FROM playground_watches WHERE source_id = ?'
    if (!this.#stopped) durably(db, () => db.prepare(sql).run(source.id))
  }

  /** The folder may be another now, or none. Watch is then off, and never comes back unasked. */
  #resume(source: SourceRecord): void {
    this.#inTurn(async () => {
      if (this.#stopped || !this.#chosen().includes(source.id)) return
      this.#close(source)
      if (!isChecked(source)) this.#choose(source, false)
      else if (this.#deps.scheduled)
        await this.#open(source).catch(() => this.#choose(source, false))
    }).catch(() => {})
  }

  async #open(source: SourceRecord): Promise<void> {
    const { events, playground } = this.#deps
    if (this.#watches.has(source)) return
    assertEnabled(source)
    const watch: FolderWatch = {
      folder: await folderOf(source),
      last: null,
      ownWrites: new OwnWrites(),
      changed: new Set(),
      isRestarting: false,
    }
    watch.stop = await watchFolder(
      watch.folder,
      (files) => void this.#follow(source, watch, files),
      (file) => watch.ownWrites.isEdit(file, playground.runsOf(source).length > 0),
    )
    if (this.#stopped) return watch.stop()
    this.#watches.set(source, watch)
    events.changed('playground')
  }

  #close(source: SourceRecord): void {
    if (!this.#watches.has(source)) return
    this.#watches.get(source)?.stop?.()
    this.#watches.delete(source)
    this.#deps.events.changed('playground')
  }

  async #follow(source: SourceRecord, watch: FolderWatch, files: string[]): Promise<void> {
    const { clock, events, masker, playground } = this.#deps
    for (const file of files) if (watch.changed.size < SHOWN_FILES) watch.changed.add(file)
    if (watch.isRestarting) return
    watch.isRestarting = true
    // A formatter may save again during the restart, which must not hide what the edit changed.
    const before = source.observed?.versionId ?? null
    while (watch.changed.size > 0) {
      await within(clock, RUNS_MS, playground.runsEnded(source))
      if (this.#watches.get(source) !== watch) return
      const changed = [...watch.changed].map(masker.mask)
      watch.changed.clear()
      const failure = await this.restart(source).catch(messageOf)
      watch.last = {
        count: (watch.last?.count ?? 0) + 1,
        at: timestamp(clock.now()),
        files: changed,
        failure,
        from_version: before,
        to_version: source.observed?.versionId ?? null,
      }
      events.changed('playground')
    }
    watch.isRestarting = false
  }
}
