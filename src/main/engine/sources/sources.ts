import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import type { SourceOptions } from '../../../shared/contract/sources.ts'
import type { Target } from '../../../shared/contract/target.ts'
import type { SourceKind } from '../../../shared/domain.ts'
import { ToolwatchError } from '../../../shared/errors.ts'
import type { Core } from '../core.ts'
import { assertNameFree, byName, findNamed, sameName } from '../names.ts'
import { secretNamesIn } from '../secrets/fields.ts'
import { hashToken, newToken } from '../secrets/tokens.ts'
import { definedOnly } from '../settings.ts'
import { durably } from '../store/open.ts'
import { turns } from '../turns.ts'
import { readSources, writeObservation, writeSource } from './rows.ts'
import { defaultOptions, isChecked, type SourceRecord, type SourceSettings } from './source.ts'
import { sameOrigin, validTarget, withoutStaleCredentials } from './target-rules.ts'

interface SourceChange {
  name?: string | undefined
  target?: Target | undefined
  credentialGiven?: boolean
  options: Partial<SourceOptions>
}

/** Every Source of the Tenant, and every change to one. */
export class Sources {
  readonly #core: Core
  readonly #byId: Map<string, SourceRecord>
  /** Changes wait for the keychain, so they take turns: each sees what the last one left. */
  readonly #inTurn = turns()

  constructor(core: Core) {
    this.#core = core
    this.#byId = new Map(readSources(core.db).map((source) => [source.id, source]))
  }

  /** Any Source that ever was, forgotten ones included. */
  get(id: string): SourceRecord | undefined {
    return this.#byId.get(id)
  }

  /** Every Source that ever was, oldest first. */
  ever(): SourceRecord[] {
    return [...this.#byId.values()]
  }

  /** Live and deleted Sources, by name. */
  all(): SourceRecord[] {
    return this.ever()
      .filter(({ status }) => status !== 'forgotten')
      .sort(byName)
  }

  live(): SourceRecord[] {
    return this.all().filter(({ status }) => status === 'live')
  }

  /** By name or id. A name means the live Source, else the latest deleted or forgotten one. */
  find(reference: string): SourceRecord {
    const newestFirst = this.ever().reverse()
    return findNamed([...this.live(), ...newestFirst], reference, 'Source')
  }

  /** For a name that a live Source has taken since, the deleted one that had it. */
  findDeleted(reference: string): SourceRecord {
    const deleted = this.all().filter(({ status }) => status === 'deleted')
    return deleted.find(({ name }) => sameName(name, reference.trim())) ?? this.find(reference)
  }

  findLive(reference: string): SourceRecord {
    return assertLive(this.find(reference))
  }

  hostByToken(token: string): SourceRecord | undefined {
    const tokenHash = hashToken(token)
    return this.#byId.values().find((source) => source.tokenHash === tokenHash)
  }

  add(name: string, target: Target, options: Partial<SourceOptions>): Promise<SourceRecord> {
    return this.#inTurn(async () => {
      const valid = validTarget(target)
      const source = this.#recordFor('mcp', name)
      await this.#saveWithTarget(source, valid, () => ({
        name,
        status: 'live',
        options: { ...defaultOptions(valid), ...definedOnly(options) },
      }))
      return source
    })
  }

  addHost(name: string): Promise<{ source: SourceRecord; token: string }> {
    return this.#inTurn(async () => {
      const source = this.#recordFor('sdk', name)
      const token = newToken('host')
      const options = defaultOptions(null)
      await this.#save(source, { name, status: 'live', options, tokenHash: hashToken(token) })
      return { source, token }
    })
  }

  rotateHost(source: SourceRecord): Promise<string> {
    return this.#inTurn(async () => {
      const token = newToken('host')
      await this.#save(assertLive(source), { tokenHash: hashToken(token) })
      return token
    })
  }

  update(source: SourceRecord, change: SourceChange): Promise<void> {
    const apply = (): Promise<void> => this.#update(source, change)
    // Blocking or disabling must not queue behind a keychain that waits for its user.
    return change.name === undefined && !change.target ? apply() : this.#inTurn(apply)
  }

  remove(source: SourceRecord): Promise<void> {
    return this.#inTurn(async () => {
      await this.#save(assertLive(source), { status: 'deleted', target: null, tokenHash: null })
      this.#core.masker.disown(source.id)
      await this.#core.secrets.delete(source.id)
    })
  }

  forget(source: SourceRecord): Promise<void> {
    return this.#inTurn(async () => {
      if (source.status === 'live') {
        const message = `"${source.name}" is not deleted. Only a deleted Source can be forgotten.`
        throw new ToolwatchError('invalid_input', message)
      }
      await this.#save(source, { status: 'forgotten' })
    })
  }

  settled(): Promise<void> {
    return this.#inTurn(() => Promise.resolve())
  }

  async #update(source: SourceRecord, change: SourceChange): Promise<void> {
    assertLive(source)
    const { name = source.name, target, credentialGiven = false } = change
    const settings = (): Pick<SourceSettings, 'name' | 'options'> => ({
      name,
      options: { ...source.options, ...definedOnly(change.options) },
    })
    assertNameFree(
      this.live().filter((other) => other !== source),
      name,
      'Source',
    )
    if (source.kind === 'sdk' && (target || settings().options.contract !== 'strict')) {
      const message = 'A Tool Host has no address to edit, and always has the strict contract.'
      throw new ToolwatchError('invalid_input', message)
    }
    if (!target) return this.#save(source, settings())
    const next = validTarget(withoutStaleCredentials(target, source.target, credentialGiven))
    return this.#saveWithTarget(source, next, settings)
  }

  /** The deleted Source whose Tools and history this name takes over, or a new one. */
  #recordFor(kind: SourceKind, name: string): SourceRecord {
    assertNameFree(this.live(), name, 'Source')
    const deleted = this.all().findLast((one) => one.kind === kind && sameName(one.name, name))
    const blank = { target: null, tokenHash: null, observed: undefined }
    return (
      deleted ?? {
        id: randomUUID(),
        kind,
        name,
        status: 'deleted',
        options: defaultOptions(null),
        ...blank,
      }
    )
  }

  /** Old secrets go only once the new settings are safe, and new ones go if saving fails. */
  async #saveWithTarget(
    source: SourceRecord,
    target: Target,
    change: () => Partial<SourceSettings>,
  ): Promise<void> {
    const { secrets } = this.#core
    const previous = source.target
    const signIn = secrets.names(source.id).filter((name) => !name.startsWith('secret-'))
    try {
      const sealed = await secrets.seal(source.id, target)
      if (!sameSignIn(previous, sealed)) await secrets.delete(source.id, signIn)
      await this.#save(source, { ...change(), target: sealed })
    } finally {
      const kept = new Set([...secretNamesIn(source.target), ...signIn])
      await secrets.delete(
        source.id,
        secrets.names(source.id).filter((name) => !kept.has(name)),
      )
    }
  }

  async #save(source: SourceRecord, change: Partial<SourceSettings>): Promise<void> {
    const { db, clock, agents, approvals, catalog, checks, events, upstreams } = this.#core
    const before = { ...source }
    const next = { ...source, ...change }
    const added = before.status !== 'live' && next.status === 'live'
    if (next.status === 'forgotten') next.observed = undefined
    durably(db, () => {
      writeSource(db, next, clock.now())
      if (!next.observed) writeObservation(db, next.id, undefined)
      if (added) agents.dropSource(source)
      if (next.options.review_changes && (added || !before.options.review_changes)) {
        approvals.approve(source, [...catalog.toolsOf(source).values()])
      }
    })
    this.#byId.set(source.id, Object.assign(source, next))
    if (next.name !== before.name || next.observed !== before.observed) catalog.refresh(source)
    events.changed('sources')
    this.#core.calls.readmit()

    const moved = !isDeepStrictEqual(before.target, next.target)
    if (moved) upstreams.learnSecrets(source)
    // A Call over HTTP can finish under the old settings; a child is ended with them.
    const ended = !isChecked(source) || (moved && before.target?.type === 'stdio')
    const closing = ended ? upstreams.close(source) : undefined
    if (moved && !ended) upstreams.retire(source)
    checks.settingsChanged(source)
    await closing
  }
}

function assertLive(source: SourceRecord): SourceRecord {
  if (source.status === 'live') return source
  throw new ToolwatchError(
    'invalid_input',
    `The Source "${source.name}" was deleted. Add it again to use it.`,
  )
}

/** Whether OAuth tokens obtained under the old target are still good for the new one. */
function sameSignIn(previous: Target | null, next: Target): boolean {
  if (previous?.type !== 'http' || next.type !== 'http') return false
  return sameOrigin(previous, next) && isDeepStrictEqual(previous.auth, next.auth)
}
