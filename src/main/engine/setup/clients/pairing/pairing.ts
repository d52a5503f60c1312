import { setImmediate } from 'node:timers/promises'
import type { Database } from 'better-sqlite3'
import type { Invoke } from '../../../../../shared/contract/index.ts'
import type { Source } from '../../../../../shared/contract/sources.ts'
import type { Target } from '../../../../../shared/contract/target.ts'
import { rewriteFields } from '../../../../../shared/targets/fields.ts'
import { liftSecrets, secrecyOf } from '../../../../../shared/targets/lift.ts'
import {
  freeSecretName,
  PLACEHOLDER,
  secretNamesIn,
} from '../../../../../shared/targets/placeholders.ts'
import { sandboxOf } from '../../../../../shared/targets/sandbox.ts'
import type { Keychain } from '../../../base/secrets/keychain.ts'
import type { TargetSecrets } from '../../../tenant/sources/target-secrets.ts'
import type { ConfigEntry } from '../read/entries.ts'
import { likenesses, partsOf, type Likeness, type Parts } from './likeness.ts'
import { PairMemory, type RememberedEntry } from './memory.ts'

export interface PairingDeps {
  home: string
  db: Database
  targets: TargetSecrets
  keychain: Keychain
  invoke: Invoke
}

/** A Connection, and its target with the secrets that an entry now has. */
interface Renewal {
  source: Source
  target: Target
}

/** What an entry of a config is to Toolwatch. With no field set, it is new. */
export interface Paired {
  /** The Connection that it is. */
  source?: Source
  /** The Connection that it is but for a secret. With `source`: one that it has lost. */
  renewal?: Renewal
  wasDeleted?: boolean
}

/** A Connection with the secrets that can be read put in. */
interface Opened extends Parts {
  source: Source
  secrets: string[]
  /** Those that are not merely doubtful. Another project's id is no renewed token. */
  credentials: string[]
  /** As it is stored, with placeholders. */
  stored: Parts
}

/** The one of several that has this name, or else the only one. */
export function likeliest<Item>(items: Item[], hasName: (item: Item) => boolean): Item | undefined {
  return items.find(hasName) ?? (items.length === 1 ? items[0] : undefined)
}

function areAll(found: Likeness[] | undefined, ...allowed: Likeness[]): boolean {
  return found?.every((likeness) => likeness === 'same' || allowed.includes(likeness)) ?? false
}

/** Finds the Connections that the entries of configs already are. */
export class Pairing {
  readonly sources: Source[]
  readonly memory: PairMemory
  readonly #deps: PairingDeps
  readonly #home: string
  readonly #byId: Map<string, Source>
  readonly #byKind: Map<string | undefined, Source[]>
  readonly #opened = new Map<Source, Opened>()

  constructor(deps: PairingDeps, home: string, all: Source[]) {
    this.sources = all.filter(({ deleted }) => !deleted)
    this.memory = new PairMemory(deps, home)
    this.#deps = deps
    this.#home = home
    this.#byId = new Map(this.sources.map((source) => [source.source_id, source]))
    this.#byKind = Map.groupBy(this.sources, ({ target }) => (target ? kindOf(target) : undefined))
  }

  /**
   * `isUntouched`: Toolwatch has kept the entry, so the user cannot have changed it since. Yields
   * after each entry, so that a long list does not hold up Calls.
   */
  async pair(
    entries: ConfigEntry[],
    isUntouched = (_: ConfigEntry) => false,
  ): Promise<Map<ConfigEntry, Paired>> {
    const pairs = new Map<ConfigEntry, Paired>()
    for (const entry of entries) {
      pairs.set(entry, await setImmediate(await this.#pairSurely(entry, isUntouched(entry))))
    }
    for (const entry of entries) {
      const { source, renewal } = pairs.get(entry) ?? {}
      if (source || renewal) continue
      // A file lists one server twice only for two accounts.
      const taken = [...pairs].flatMap(([{ file }, paired]) =>
        file?.path === entry.file?.path ? (paired.source ?? paired.renewal?.source ?? []) : [],
      )
      pairs.set(entry, { ...pairs.get(entry), ...(await this.#pairAcrossPrompt(entry, taken)) })
      await setImmediate()
    }
    return pairs
  }

  async #pairSurely(entry: ConfigEntry, untouched: boolean): Promise<Paired> {
    if (!entry.target) return {}
    const recalled = this.memory.recall(entry)
    const earlier = this.#byId.get(recalled?.sourceId ?? '')
    if (earlier && untouched) return { source: earlier }
    const ours = partsOf(entry.target)
    const asBefore =
      recalled && earlier && (await this.#pairAsBefore(entry, ours, earlier, recalled))
    if (asBefore?.source) return asBefore
    const twins = (await this.#alike(entry.target))
      .filter((it) => areAll(this.#compare(entry, ours, it)))
      .map(({ source }) => source)
    // No entry speaks of a sandbox, so a confined Connection and a free one can both be it.
    const twin =
      twins.find((it) => it.source_name === entry.name) ?? twins.find(sandboxOf) ?? twins[0]
    if (twin) return { source: twin }
    return asBefore ?? { wasDeleted: recalled !== undefined && (untouched || !recalled.changed) }
  }

  /** `source` is what the entry became. Either may have been edited since. */
  async #pairAsBefore(
    entry: ConfigEntry,
    ours: Parts,
    source: Source,
    { changed }: RememberedEntry,
  ): Promise<Paired> {
    if (!source.target) return {}
    const theirs = await this.#open(source, source.target)
    const found = this.#compare(entry, ours, theirs, true)
    if (areAll(found, 'asked')) return { source }
    if (found && areAll(found, 'asked', 'unread')) {
      // A keychain that refuses even to look for an entry is locked, and has lost nothing.
      const isLocked = await this.#deps.keychain.get('unused').then(
        () => false,
        () => true,
      )
      if (isLocked && !changed) return { source }
      return { source: changed ? undefined : source, renewal: renewalOf(ours, theirs, found) }
    }
    // If the entry is unchanged, it is the Connection that has the newer secret.
    const entryIsNewer = changed ?? !hadSecretReplaced(source.target)
    if (found && entryIsNewer && areAll(found, 'asked', 'awaited', 'unread', 'renewed')) {
      return { renewal: renewalOf(ours, theirs, found) }
    }
    const isSame = changed === undefined ? !hasOtherSecret(ours, theirs) : !changed
    return isSame ? { source } : {}
  }

  /** Where a client asks for a secret, the entry is the Connection that differs in nothing else. */
  async #pairAcrossPrompt(entry: ConfigEntry, taken: Source[]): Promise<Paired> {
    if (!entry.target) return {}
    const ours = partsOf(entry.target)
    const matches = (await this.#alike(entry.target)).flatMap((theirs) => {
      const found = this.#compare(entry, ours, theirs)
      const fits = found && areAll(found, 'asked', 'awaited') && !taken.includes(theirs.source)
      return fits ? [{ theirs, found }] : []
    })
    const match = likeliest(matches, ({ theirs }) => theirs.source.source_name === entry.name)
    if (!match) return {}
    const { theirs, found } = match
    return areAll(found, 'asked')
      ? { source: theirs.source }
      : { renewal: renewalOf(ours, theirs, found) }
  }

  /**
   * An entry that names no folder is also the Connection of its name, wherever that runs, unless
   * that one follows its client: then its folder was fixed by another entry, such as a project's.
   */
  #compare(entry: ConfigEntry, ours: Parts, theirs: Opened, named = false): Likeness[] | undefined {
    if (ours.outline !== theirs.outline) return undefined
    if (ours.target.type === 'stdio' && theirs.target.type === 'stdio') {
      const { source_name: name, follow_client: follows } = theirs.source
      const anywhere = named || (name === entry.name && !follows)
      const { cwd = this.#home } = theirs.target
      if ((ours.target.cwd ?? (anywhere ? cwd : this.#home)) !== cwd) return undefined
    }
    return likenesses(ours, entry.missing, theirs, theirs.credentials)
  }

  async #alike(target: Target): Promise<Opened[]> {
    const opened: Opened[] = []
    for (const source of this.#byKind.get(kindOf(target)) ?? []) {
      if (source.target) opened.push(await this.#open(source, source.target))
    }
    return opened
  }

  /** Two accounts on one server differ only in their secrets, so those are compared too. */
  async #open(source: Source, stored: Target): Promise<Opened> {
    const known = this.#opened.get(source)
    if (known) return known
    const values = await this.#deps.targets.values(source.source_id, stored)
    const target = rewriteFields(stored, (text) =>
      text.replaceAll(PLACEHOLDER, (whole, name: string) => values.get(name) ?? whole),
    )
    const opened = {
      ...partsOf(target),
      source,
      secrets: [...values.values()],
      credentials: [...values].flatMap(([name, value]) =>
        this.#deps.targets.isDoubtful(source.source_id, stored, name) ? [] : [value],
      ),
      stored: partsOf(stored),
    }
    this.#opened.set(source, opened)
    return opened
  }
}

/** What no secret changes, so that only the secrets of likely Connections are read. */
function kindOf(target: Target): string {
  const names = Object.keys(target.type === 'http' ? target.headers : target.env).toSorted()
  return String([target.type === 'http' ? target.auth.mode : target.args.length, names])
}

/**
 * Format 1 kept no digests. Secrets are numbered from 1 and a replacement gets a new number, so a
 * gap shows that the user has replaced one in Toolwatch.
 */
function hadSecretReplaced(stored: Target): boolean {
  const names = new Set(secretNamesIn(stored))
  return freeSecretName(names) !== `secret-${names.size + 1}`
}

function hasOtherSecret(ours: Parts, theirs: Opened): boolean {
  const held = new Set(theirs.secrets)
  const written = new Set([...liftSecrets(ours.target).secrets.values()].map(({ value }) => value))
  return !held.isSubsetOf(written) && !written.isSubsetOf(held)
}

/** The Connection keeps all of its own, and takes only the entry's secrets. */
function renewalOf(ours: Parts, theirs: Opened, found: Likeness[]): Renewal {
  const kept = theirs.stored.outline === theirs.outline ? theirs.stored : theirs
  const isNew = (at: number): boolean => found[at] !== 'same' && found[at] !== 'asked'
  let next = 0
  const target = rewriteFields(kept.target, (text) => {
    const at = next++
    return isNew(at) ? (ours.fields[at]?.text ?? text) : text
  })
  // What takes a secret's place is a secret too, however harmless it looks.
  const marked = ours.fields.filter((field, at) => isNew(at) && !secrecyOf(field.text, field))
  const values = marked.map(({ text }) => text)
  return { source: theirs.source, target: { ...target, secret_values: values } }
}

export async function loadPairing(deps: PairingDeps, home: string): Promise<Pairing> {
  return new Pairing(deps, home, (await deps.invoke('sources.list', {})).sources)
}
