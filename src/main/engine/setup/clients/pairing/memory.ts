import { createHash, createHmac, randomBytes } from 'node:crypto'
import { join } from 'node:path'
import type { Database } from 'better-sqlite3'
import { z } from 'zod'
import { fieldsIn } from '../../../../../shared/targets/fields.ts'
import { maskedTarget, secrecyOf } from '../../../../../shared/targets/lift.ts'
import { readTextFile, replaceFile } from '../../text-files.ts'
import type { ConfigEntry } from '../read/entries.ts'
import { identityOf } from './likeness.ts'

const digestsFile = z.object({ key: z.string(), digests: z.record(z.string(), z.string()) })

function hashOf(parts: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('base64url')
}

function placeOf({ file, root, name }: ConfigEntry): string {
  return hashOf([file?.path, root, name])
}

/** Of the entry as it is shown, without its secrets. */
export function fingerprintOf({ file, root, name, target }: ConfigEntry, home: string): string {
  return hashOf([file?.path, root, name, target && identityOf(maskedTarget(target), home)])
}

/** Format 1 remembered an entry by its fingerprint, and masked no doubtful value of a command. */
function format1Fingerprint(entry: ConfigEntry, home: string): string {
  if (entry.target?.type !== 'stdio') return fingerprintOf(entry, home)
  const plain = fieldsIn(entry.target).filter((it) => secrecyOf(it.text, it) === 'doubtful')
  const target = { ...entry.target, plain_values: plain.map(({ text }) => text) }
  return fingerprintOf({ ...entry, target }, home)
}

export interface RememberedEntry {
  sourceId: string
  /** Whether the entry was edited since. Undefined: it reads the same, but for its secrets perhaps. */
  changed: boolean | undefined
}

/**
 * Which Source each entry of a config became, and what the entry held then. That tells a token
 * renewed in the client from one renewed in Toolwatch. The digests cover secrets, so they are
 * keyed, and kept in a file that no backup holds.
 */
export class PairMemory {
  readonly #db: Database
  readonly #file: string
  readonly #userHome: string
  readonly #kept: z.output<typeof digestsFile>

  constructor({ db, home }: { db: Database; home: string }, userHome: string) {
    this.#db = db
    this.#file = join(home, 'imported-entries.json')
    this.#userHome = userHome
    try {
      this.#kept = digestsFile.parse(JSON.parse(readTextFile(this.#file).text))
    } catch {
      // Without digests, entries are compared with their Connections.
      this.#kept = { key: randomBytes(32).toString('hex'), digests: {} }
    }
  }

  recall(entry: ConfigEntry): RememberedEntry | undefined {
    const select = this.#db
      .prepare<[string], string>('SELECT source_id FROM imported_entries WHERE fingerprint = ?')
      .pluck()
    const place = placeOf(entry)
    const sourceId = select.get(place)
    const digest = this.#kept.digests[place]
    if (sourceId !== undefined && digest === this.#digestOf(entry, sourceId)) {
      return { sourceId, changed: false }
    }
    const alike =
      digest === undefined ? select.get(format1Fingerprint(entry, this.#userHome)) : undefined
    if (alike !== undefined) return { sourceId: alike, changed: undefined }
    return sourceId === undefined ? undefined : { sourceId, changed: true }
  }

  /** Pasted text is not remembered: the same text with another secret is another server. */
  remember(pairs: { entry: ConfigEntry; sourceId: string | null }[]): void {
    const known = pairs.flatMap(({ entry, sourceId }) =>
      entry.file && sourceId !== null ? [{ entry, sourceId }] : [],
    )
    if (known.length === 0) return
    const insert = this.#db.prepare('INSERT OR REPLACE INTO imported_entries VALUES (?, ?)')
    this.#db.transaction(() => {
      for (const { entry, sourceId } of known) {
        insert.run(placeOf(entry), sourceId)
        this.#kept.digests[placeOf(entry)] = this.#digestOf(entry, sourceId)
      }
    })()
    replaceFile(this.#file, JSON.stringify(this.#kept))
  }

  #digestOf({ target }: ConfigEntry, sourceId: string): string {
    return createHmac('sha256', this.#kept.key)
      .update(JSON.stringify([sourceId, target && identityOf(target, this.#userHome)]))
      .digest('base64url')
  }
}
