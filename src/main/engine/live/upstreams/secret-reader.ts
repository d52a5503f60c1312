import { setImmediate } from 'node:timers/promises'
import type { Database } from 'better-sqlite3'
import { mayHoldCredential } from '../../../../shared/targets/credentials.ts'
import { REFERENCE } from '../../../../shared/targets/placeholders.ts'
import { MINUTE, SECOND } from '../../../../shared/time.ts'
import { type Clock, systemClock } from '../../base/clock.ts'
import type { Log } from '../../base/log.ts'
import { within } from '../../base/pacing.ts'
import { layersOf } from '../../base/secrets/encodings.ts'
import type { Masker } from '../../base/secrets/masker.ts'
import type { Secrets } from '../../base/secrets/secrets.ts'
import type { Troubles } from '../../base/troubles.ts'
import { scrubRecords } from '../../tenant/sources/scrub.ts'
import type { SourceRecord } from '../../tenant/sources/source.ts'
import type { Sources } from '../../tenant/sources/sources.ts'
import { secretKeys, type TargetSecrets } from '../../tenant/sources/target-secrets.ts'
import { awaitingScrub, setAwaitingScrub } from '../../tenant/sources/upgrade.ts'
import type { Logins } from '../logins/logins.ts'

export interface SecretReaderDeps {
  db: Database
  clock: Clock
  log: Log
  troubles: Troubles
  scheduled: boolean
  masker: Masker
  secrets: Secrets
  targets: TargetSecrets
  sources: Sources
  logins: Logins
}

/** The longest that Calls wait for a login shell, or for a secret that has no digest yet. */
const WAIT_MS = 10 * SECOND
const RETRY_MS = MINUTE
/** In real time: how long reading and scrubbing may hold up a stop. The next start takes it up again. */
const STOP_MS = 3 * SECOND

/**
 * Reads every Connection's secrets ahead of any use, disabled ones included. Masking and the safety
 * check work from stored digests meanwhile, so Calls wait only for what has none: a variable, and a
 * secret that came with an upgrade or a restore and was never read here.
 */
export class SecretReader {
  readonly #deps: SecretReaderDeps
  /** The latest reading of all Connections. */
  #secretsRead: Promise<void> = Promise.resolve()
  /** Pending until that reading, and the scrubbing after it, have ended. */
  #reading: Promise<void> | undefined
  #following: Promise<void> | undefined
  #waitedFor: Promise<void> | undefined
  #awaited: Promise<void> | undefined
  /** The Connections with a secret that has no digest yet, as of the latest reading. */
  #unread: SourceRecord[]
  #readVariables = false
  #retryAt = -Infinity

  constructor(deps: SecretReaderDeps) {
    const { db, scheduled, secrets, sources } = deps
    this.#deps = deps
    this.#unread = sources.live().filter((source) => this.#isUnread(source))
    secrets.keychain.unlocked.on(() => void this.#readAll())
    if (scheduled || awaitingScrub(db).length > 0) void this.#readAll()
  }

  /** What a Call must wait for before it is judged and recorded. Nearly always nothing. */
  pending(): Promise<void> | undefined {
    const { clock, sources } = this.#deps
    if (!this.#readVariables) {
      this.#readVariables = true
      for (const source of sources.live()) this.#awaitVariables(source)
    }
    if (this.#unread.length > 0 && clock.elapsed() >= this.#retryAt) {
      this.#retryAt = clock.elapsed() + RETRY_MS
      // A prompt that an earlier Call has waited for is not waited for again.
      const reading = this.#readAll()
      if (reading !== this.#waitedFor) this.#await((this.#waitedFor = reading))
    }
    return this.#awaited
  }

  /**
   * A secret that was never read here cannot be told from other credentials. So this gives another
   * Connection that has one, if the text holds anything that looks like a credential.
   */
  possibleOwner(text: string, destination: SourceRecord): SourceRecord | undefined {
    const owner = this.#unread.find((source) => source !== destination && this.#isUnread(source))
    return owner && layersOf(text).some(mayHoldCredential) ? owner : undefined
  }

  /** A Connection's target has changed. */
  follow(source: SourceRecord): void {
    this.#awaitVariables(source)
    this.#following = Promise.all([this.#following, this.#read(source)]).then(() => this.#report())
  }

  async stop(): Promise<void> {
    await within(systemClock, STOP_MS, Promise.all([this.#reading, this.#following]))
  }

  #awaitVariables({ id, target }: SourceRecord): void {
    if (target && JSON.stringify(target).search(REFERENCE) !== -1) {
      this.#await(this.#deps.targets.learnVariables(id, target))
    }
  }

  #await(work: Promise<void>): void {
    const bounded = within(this.#deps.clock, WAIT_MS, work)
    const awaited = Promise.allSettled([this.#awaited, bounded]).then(() => {
      if (this.#awaited === awaited) this.#awaited = undefined
    })
    this.#awaited = awaited
  }

  #report(): void {
    if (!this.#deps.db.open) return
    const names = this.#unread.filter((it) => this.#isUnread(it)).map(({ name }) => `"${name}"`)
    const trouble = {
      message: `The secrets of ${names.join(', ')} have never been read here, so Calls that seem to hold a credential are stopped.`,
      nextStep: 'Unlock the keychain once, or enter those secrets again.',
    }
    this.#deps.troubles.set('keychain', names.length > 0 ? trouble : undefined)
  }

  #isUnread({ id, target }: SourceRecord): boolean {
    return secretKeys(id, target).some((key) => this.#deps.secrets.entryOf(key)?.unread)
  }

  /** A problem with a secret is its Check's to report. */
  async #read(source: SourceRecord): Promise<void> {
    const { logins, secrets, targets } = this.#deps
    const { id, target } = source
    if (!target) return
    await Promise.allSettled([
      targets.learn(id, target, () => source.target === target),
      logins.learnSecrets(source),
      ...secretKeys(id, target).map((key) => secrets.settle(key)),
    ])
  }

  /** Settles once the secrets are read. The scrubbing that may follow is not waited for. */
  #readAll(): Promise<void> {
    const { log, secrets, sources } = this.#deps
    if (this.#reading) return this.#secretsRead
    this.#secretsRead = Promise.all(sources.live().map((it) => this.#read(it))).then(() => {})
    this.#reading = this.#secretsRead
      .then(() => Promise.all([this.#scrub(), secrets.purge()]))
      .then(
        () => {},
        (error: unknown) => log.warn({ err: error }, 'Stored records were not masked yet'),
      )
      .finally(() => (this.#reading = undefined))
    return this.#secretsRead
  }

  /** Masks what was stored while a secret was unknown, now that it has been read. */
  async #scrub(): Promise<void> {
    const { db, masker, sources } = this.#deps
    if (!db.open) return
    this.#unread = sources.live().filter((source) => this.#isUnread(source))
    this.#report()
    const unread = this.#unread.map(({ id }) => id)
    for (const id of unread) setAwaitingScrub(db, id, true)
    const ready = awaitingScrub(db).filter((id) => !unread.includes(id))
    if (ready.length === 0) return
    const batches = scrubRecords(db, masker)
    while (!batches.next().done) {
      await setImmediate()
      if (!db.open) return
    }
    for (const id of ready) setAwaitingScrub(db, id, false)
  }
}
