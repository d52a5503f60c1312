import { createHash } from 'node:crypto'
import type { Database } from 'better-sqlite3'
import { canonicalJson } from '../../../../../mcp/json.ts'
import type { Invoke } from '../../../../../shared/contract/index.ts'
import type { Source } from '../../../../../shared/contract/sources.ts'
import type { Target } from '../../../../../shared/contract/target.ts'
import type { Secrets } from '../../../base/secrets/secrets.ts'
import { PLACEHOLDER, rewriteFields, secretNamesIn } from '../../../upstream/targets/fields.ts'
import { liftSecrets } from '../../../upstream/targets/lift.ts'
import type { Entry } from '../read/entries.ts'
import { shownTarget } from './shown-target.ts'

export interface PairingDeps {
  home: string
  db: Database
  secrets: Secrets
  invoke: Invoke
}

/** Equal for two targets that reach the same server with the same credentials. */
export function identityOf(target: Target, home: string): string {
  const settled =
    target.type === 'stdio'
      ? { ...target, cwd: target.cwd ?? home }
      : { ...target, allow_private_network: undefined }
  return canonicalJson(settled)
}

function anywhere(target: Target): Target {
  return target.type === 'stdio' ? { ...target, cwd: undefined } : target
}

function shapeOf(target: Target, home: string): string {
  return identityOf(liftSecrets(target).target, home).replaceAll(PLACEHOLDER, '‹›')
}

/** Of the entry as it stands, without its secrets. */
export function fingerprintOf({ file, root, name, target }: Entry, home: string): string {
  const parts = [file?.path, root, name, target && identityOf(shownTarget(target), home)]
  return createHash('sha256').update(JSON.stringify(parts)).digest('base64url')
}

/** Finds the Source that an entry of a config already is. */
export class Pairing {
  readonly sources: Source[]
  readonly #deps: PairingDeps
  readonly #home: string
  readonly #byId: Map<string, Source>
  readonly #byShape: Map<string | null, Source[]>

  constructor(deps: PairingDeps, home: string, all: Source[]) {
    this.sources = all.filter(({ deleted }) => !deleted)
    this.#deps = deps
    this.#home = home
    this.#byId = new Map(this.sources.map((source) => [source.source_id, source]))
    this.#byShape = Map.groupBy(
      this.sources,
      ({ target }) => target && shapeOf(anywhere(target), home),
    )
  }

  /** `untouched`: Toolwatch has kept the entry, so the user cannot have changed it since. */
  async sourceOf(entry: Entry, untouched = false): Promise<Source | undefined> {
    if (!entry.target) return undefined
    const remembered = this.#deps.db
      .prepare<[string], string>('SELECT source_id FROM imported_entries WHERE fingerprint = ?')
      .pluck()
      .get(fingerprintOf(entry, this.#home))
    const paired = this.#byId.get(remembered ?? '')
    if (paired && (untouched || !(await this.#hasOtherSecret(paired, entry.target)))) return paired
    const identity = identityOf(entry.target, this.#home)
    for (const source of this.#byShape.get(shapeOf(anywhere(entry.target), this.#home)) ?? []) {
      const target = await this.#withSecrets(source)
      // An entry that names no folder is also the Connection of its name, wherever that runs.
      const forms =
        target && source.source_name === entry.name ? [target, anywhere(target)] : [target]
      if (forms.some((form) => form && identityOf(form, this.#home) === identity)) return source
    }
    return undefined
  }

  /** Pasted text is not remembered: the same text with another secret is another server. */
  remember(entries: Entry[], sourceId: string): void {
    const insert = this.#deps.db.prepare('INSERT OR REPLACE INTO imported_entries VALUES (?, ?)')
    for (const entry of entries) {
      if (entry.file) insert.run(fingerprintOf(entry, this.#home), sourceId)
    }
  }

  /** Two accounts on one server differ only in their secrets, so those are compared too. */
  async #withSecrets(source: Source): Promise<Target | undefined> {
    if (!source.target) return undefined
    const values = await this.#secretsOf(source)
    return rewriteFields(source.target, (text) =>
      text.replaceAll(PLACEHOLDER, (whole, name: string) => values.get(name) ?? whole),
    )
  }

  /** A fingerprint leaves secrets out, yet a replaced one may mean another account or database. */
  async #hasOtherSecret(source: Source, target: Target): Promise<boolean> {
    const held = new Set((await this.#secretsOf(source)).values())
    const written = new Set(liftSecrets(target).secrets.values())
    return !held.isSubsetOf(written) && !written.isSubsetOf(held)
  }

  /** Those that can be read, by name. */
  async #secretsOf({ source_id: id, target }: Source): Promise<Map<string, string>> {
    const values = new Map<string, string>()
    for (const name of secretNamesIn(target)) {
      const value = await this.#deps.secrets.get(id, name).catch(() => undefined)
      if (value !== undefined) values.set(name, value)
    }
    return values
  }
}

export async function loadPairing(deps: PairingDeps, home: string): Promise<Pairing> {
  return new Pairing(deps, home, (await deps.invoke('sources.list', {})).sources)
}
