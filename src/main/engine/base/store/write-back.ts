import { open } from 'node:fs/promises'

const DELAY_MS = 50

/**
 * Sends the write-ahead log to the disk from another thread, shortly after each commit. SQLite
 * would do so only at a checkpoint, megabytes at a time, while every Call waits.
 */
export class WriteBack {
  readonly #log: string
  #state: 'idle' | 'due' | 'writing' | 'behind' = 'idle'

  constructor(storeFile: string) {
    this.#log = `${storeFile}-wal`
  }

  soon(): void {
    if (this.#state === 'writing') this.#state = 'behind'
    if (this.#state !== 'idle') return
    this.#state = 'due'
    setTimeout(() => void this.#write(), DELAY_MS).unref()
  }

  async #write(): Promise<void> {
    this.#state = 'writing'
    // The log goes when the store closes, and SQLite reports a failing disk at its own sync.
    await this.#sync().catch(() => {})
    const again = this.#state !== 'writing'
    this.#state = 'idle'
    if (again) this.soon()
  }

  /** SQLite holds no lock on the log. Closing any other file of the store would drop its locks. */
  async #sync(): Promise<void> {
    const log = await open(this.#log, 'r+')
    await log.datasync().finally(() => log.close())
  }
}
