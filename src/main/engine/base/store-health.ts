import { existsSync, readFileSync, rmSync, statfsSync, statSync, writeFileSync } from 'node:fs'
import type { Database } from 'better-sqlite3'
import { messageOf, ToolwatchError } from '../../../shared/errors.ts'
import { KIB, MIB } from '../../../shared/limits.ts'
import { HOUR, MINUTE, SECOND } from '../../../shared/time.ts'
import type { Log } from './log.ts'
import { isDamage, sqliteCode } from './store/errors.ts'
import { CHECKED_WHOLE_BYTES, damageFile, durably } from './store/open.ts'
import type { Trouble, Troubles } from './troubles.ts'

/** The write-ahead log alone can need this much between two checkpoints. */
const LEAST_FREE_BYTES = 8 * MIB
const TRIAL_WRITE_BYTES = 256 * KIB
const WRITE_FAILURES = /^SQLITE_(?:FULL|IOERR|READONLY|CANTOPEN|BUSY)$/

const LOOK_EVERY_MS = 15 * SECOND
const FIRST_PAGE_CHECK_MS = MINUTE
const PAGE_CHECK_EVERY_MS = 6 * HOUR
/** A monitor may ask every minute, which is too often to read a large file whole. */
const LARGE_FILE_CHECK_GAP_MS = HOUR

/** Knows whether the database can be trusted and written, and says so on Status when it cannot. */
export class StoreHealth {
  readonly #db: Database
  readonly #troubles: Troubles
  /** Kept in a file too, since a large database is not read whole at the next start. */
  #damage: string | undefined
  #writeFailure: unknown
  #checking: Promise<void> | undefined
  #checkedAt = -Infinity
  #timer: NodeJS.Timeout | undefined

  constructor(db: Database, troubles: Troubles) {
    this.#db = db
    this.#troubles = troubles
    const known = damageFile(db.name)
    this.#damage = existsSync(known) ? readFileSync(known, 'utf8') : undefined
    this.#report()
  }

  /** Takes any error, and ignores those that are not the database's. */
  note(error: unknown): void {
    const cause =
      error instanceof ToolwatchError && error.code === 'store_unusable' ? error.cause : error
    if (isDamage(cause)) this.#recordDamage(messageOf(cause))
    else if (WRITE_FAILURES.test(sqliteCode(cause) ?? '')) this.#writeFailure = cause
    else return
    this.#report()
  }

  /** A failure that no caller is told of is logged, so the log is where it is noticed. */
  watching(log: Log): Log {
    const noting =
      (level: keyof Log): Log[keyof Log] =>
      (details, message) => {
        if ('err' in details) this.note(details.err)
        log[level](details, message)
      }
    return { info: log.info, warn: noting('warn'), error: noting('error') }
  }

  /** Tries a write, and reads every page. */
  async verify(): Promise<void> {
    this.#tryWriting()
    const large = statSync(this.#db.name).size > CHECKED_WHOLE_BYTES
    if (large && performance.now() - this.#checkedAt < LARGE_FILE_CHECK_GAP_MS) return
    await this.#checkPages()
  }

  /** In real time: it is the disk that changes, whatever the engine's Clock says. */
  start(): void {
    let due = performance.now() + FIRST_PAGE_CHECK_MS
    this.#timer = setInterval(() => {
      if (this.#writeFailure) this.#tryWriting()
      else this.#report()
      if (performance.now() < due) return
      due = performance.now() + PAGE_CHECK_EVERY_MS
      void this.#checkPages()
    }, LOOK_EVERY_MS).unref()
  }

  async stop(): Promise<void> {
    clearInterval(this.#timer)
    await this.#checking
  }

  #checkPages(): Promise<void> {
    return (this.#checking ??= import('./store/off-thread.ts')
      .then(({ checkPages }) => checkPages(this.#db.name))
      .then(
        () => this.#recordDamage(undefined),
        (error: unknown) => this.note(error),
      )
      .finally(() => {
        this.#checking = undefined
        this.#checkedAt = performance.now()
        this.#report()
      }))
  }

  #tryWriting(): void {
    const db = this.#db
    try {
      durably(db, () =>
        db.exec(`REPLACE INTO settings VALUES ('trial', hex(zeroblob(${TRIAL_WRITE_BYTES / 2})));
          DELETE FROM settings WHERE key = 'trial'`),
      )
      this.#writeFailure = undefined
      this.#report()
    } catch (error) {
      this.note(error)
    }
  }

  #recordDamage(cause: string | undefined): void {
    if (cause !== undefined && this.#damage !== undefined) return
    this.#damage = cause
    try {
      if (cause === undefined) rmSync(damageFile(this.#db.name), { force: true })
      else writeFileSync(damageFile(this.#db.name), cause, { mode: 0o600 })
    } catch {
      // The disk may be failing too. The next reading of every page finds the damage again.
    }
  }

  #report(): void {
    this.#troubles.set('store', this.#trouble())
  }

  #trouble(): Trouble | undefined {
    const file = this.#db.name
    if (this.#damage !== undefined) {
      return {
        message: `The database ${file} is damaged (${this.#damage}).`,
        nextStep: 'Restore a backup, under Settings or with the command: toolwatch restore',
      }
    }
    if (sqliteCode(this.#writeFailure) === 'SQLITE_FULL' || hasNoRoom(file)) {
      return {
        message: `The disk that holds ${file} is full.`,
        nextStep: 'Free some space. A Call that cannot be recorded is not sent.',
      }
    }
    if (!this.#writeFailure) return undefined
    return {
      message: `The database ${file} cannot be written (${messageOf(this.#writeFailure)}), so no Call is sent.`,
      nextStep:
        'Make sure that the disk has room, that the file is yours, and that no other program has it open.',
    }
  }
}

function hasNoRoom(file: string): boolean {
  try {
    const { blocks, bavail, bsize } = statfsSync(file)
    // Some network file systems give no figures at all.
    return blocks > 0 && bavail * bsize < LEAST_FREE_BYTES
  } catch {
    return false
  }
}
