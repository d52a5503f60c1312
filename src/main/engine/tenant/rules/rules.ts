import type { Database } from 'better-sqlite3'
import { parseObject } from '../../../../mcp/json.ts'
import type { Rule } from '../../../../shared/contract/rules.ts'
import type { Instant } from '../../../../shared/domain.ts'
import { type CautiousEffects, cautiousEffects } from '../../../../shared/effects/cautious.ts'
import { ToolwatchError } from '../../../../shared/errors.ts'
import { LIMITS } from '../../../../shared/limits.ts'
import { MASK } from '../../../../shared/payload.ts'
import { type RuleClauses, ruleKey, type RuleTerms } from '../../../../shared/rules.ts'
import { counted } from '../../../../shared/text.ts'
import { timestamp } from '../../../../shared/time.ts'
import type { Clock } from '../../base/clock.ts'
import { type Events, Signal } from '../../base/events.ts'
import type { Masker } from '../../base/secrets/masker.ts'
import { History } from '../../base/store/history.ts'
import { durably, ifRolledBack, onceCommitted } from '../../base/store/open.ts'
import type { Agents } from '../agents/agents.ts'
import type { Catalog, CatalogEntry } from '../catalog/catalog.ts'
import type { Sources } from '../sources/sources.ts'
import { isDenial, type RuledTool, type RuleRecord, RuleSet, type ToolRules } from './matching.ts'
import { recordOf, rowOf } from './rows.ts'

interface RulesDeps {
  db: Database
  clock: Clock
  events: Events
  masker: Masker
  sources: Sources
  catalog: Catalog
  agents: Agents
}

export function assertRateFits({ action, per_minute }: RuleClauses): void {
  if ((action === 'limit') === (per_minute !== null)) return
  throw new ToolwatchError(
    'invalid_input',
    action === 'limit'
      ? 'A limit needs a number of Calls per minute.'
      : 'Only a limit takes a number of Calls per minute.',
  )
}

/** Every rule, now and on record. */
export class Rules {
  /** Once a rule has been added or removed. */
  readonly saved = new Signal()
  readonly #deps: RulesDeps
  readonly #history: History<'rules'>
  #records: RuleRecord[]
  #sets: Record<'all' | 'denials', RuleSet>
  readonly #effects = new WeakMap<RuledTool, CautiousEffects>()

  constructor(deps: RulesDeps) {
    this.#deps = deps
    this.#history = new History(deps.db, 'rules')
    this.#records = this.#read()
    this.#sets = this.#arranged()

    deps.agents.removing.on(({ id }) => this.change([], this.of(id)))
    // A deleted Source keeps its rules, as it keeps its id if it is added again.
    deps.sources.saving.on(({ after: { id, status } }) => {
      if (status === 'forgotten')
        this.change(
          [],
          this.#records.filter((rule) => rule.source_id === id),
        )
    })
  }

  /** Oldest first. A rule is the same object for as long as it holds, so it can be a key. */
  all(): readonly RuleRecord[] {
    return this.#records
  }

  find(id: string): RuleRecord {
    const rule = this.#records.find((one) => one.id === id.trim())
    if (!rule) throw new ToolwatchError('not_found', `No rule has the id "${id}".`)
    return rule
  }

  /** The rules that can match this Agent's Calls of this Tool. It reads only memory once known. */
  bearingOn(agentId: string, tool: CatalogEntry): ToolRules {
    return this.#sets.all.bearingOn(agentId, tool)
  }

  /** The rules that deny this Agent the Tool whatever the Call, and so keep it off its lists. */
  denyingOutright(agentId: string, tool: CatalogEntry): readonly RuleRecord[] {
    return this.#sets.denials.bearingOn(agentId, tool).always
  }

  /** The rules that held at a moment on record. */
  at(at: Instant): RuleSet {
    return this.setOf(this.#read(at))
  }

  setOf(rules: readonly RuleRecord[]): RuleSet {
    return new RuleSet(rules, this.#effectsOf)
  }

  /** Throws if a rule with these terms cannot be added. */
  assertValid(terms: RuleTerms): void {
    const { masker, sources } = this.#deps
    assertRateFits(terms)
    const source = sources.get(terms.source_id ?? '')
    if (source?.status === 'forgotten')
      throw new ToolwatchError('not_found', `The Source "${source.name}" was forgotten.`)
    const texts = [
      terms.tool ?? '',
      ...terms.arguments.flatMap(({ pointer, glob }) => [pointer, glob]),
    ]
    if (texts.some((text) => masker.maskUnlessDoubtful(text).includes(MASK))) {
      throw new ToolwatchError(
        'invalid_input',
        'A rule cannot hold a secret, or the mask that stands for one. Put * in its place.',
      )
    }
  }

  /** Gives the rule that already says the same, if there is one. `replaced` go in the same step. */
  add(terms: RuleTerms, replaced: readonly RuleRecord[] = []): RuleRecord {
    this.change([terms], replaced)
    const key = ruleKey(terms)
    return this.find(this.#records.find((rule) => ruleKey(rule) === key)?.id ?? '')
  }

  /** The rules that name this Agent. */
  of(agentId: string): RuleRecord[] {
    return this.#records.filter((rule) => rule.agent_id === agentId)
  }

  /**
   * Removes and adds in one step. A rule that already says the same is kept. It may be part of a
   * larger durable transaction.
   */
  change(add: readonly RuleTerms[], remove: readonly RuleRecord[] = []): void {
    const { clock, db } = this.#deps
    const now = clock.now()
    const wanted = new Map(add.map((terms) => [ruleKey(terms), terms]))
    const ended = remove.filter((rule) => !wanted.has(ruleKey(rule)))
    const present = new Set(this.#records.map(ruleKey))
    const begun = [...wanted]
      .filter(([key]) => !present.has(key))
      .map(([, terms]) => rowOf(terms, now))
    for (const [key, terms] of wanted) if (!present.has(key)) this.assertValid(terms)
    if (begun.length > 0 && this.#records.length - ended.length + begun.length > LIMITS.rules) {
      const most = counted(LIMITS.rules, 'rule')
      throw new ToolwatchError('invalid_input', `There can be at most ${most}. Remove one first.`)
    }
    if (ended.length + begun.length === 0) return
    durably(db, () => {
      this.#history.end(
        ended.map(({ id }) => ({ id })),
        now,
      )
      if (begun.length > 0) this.#history.begin(begun, now)
      const before = this.#records
      ifRolledBack(db, () => this.#adopt(before))
      const known = new Map(before.map((rule) => [rule.id, rule]))
      this.#adopt(this.#read().map((rule) => known.get(rule.id) ?? rule))
    })
    onceCommitted(db, () => this.saved.emit())
  }

  /** A value may have become a secret since its rule was added. */
  view({ id, action, agent_id, source_id, createdAt, ...conditions }: RuleRecord): Rule {
    const { agents, masker, sources } = this.#deps
    const masked = (text: string): string => masker.maskUnlessDoubtful(text)
    return {
      id,
      action,
      agent_id,
      agent_name: agents.get(agent_id ?? '')?.name ?? null,
      source_id,
      source_name: sources.get(source_id ?? '')?.name ?? null,
      ...conditions,
      tool: conditions.tool && masked(conditions.tool),
      arguments: conditions.arguments.map(({ pointer, glob }) => ({
        pointer: masked(pointer),
        glob: masked(glob),
      })),
      created_at: timestamp(createdAt),
    }
  }

  #adopt(records: RuleRecord[]): void {
    this.#records = records
    this.#sets = this.#arranged()
    this.#deps.events.changed('rules')
    // A rule changes what Agents are offered.
    this.#deps.events.changed('agents')
  }

  /** A list asks about every Tool, so it looks only at the few rules that could keep one off it. */
  #arranged(): Record<'all' | 'denials', RuleSet> {
    const denials = this.#records.filter(
      (rule) => isDenial(rule) && rule.arguments.length === 0 && !rule.repeat,
    )
    return { all: this.setOf(this.#records), denials: this.setOf(denials) }
  }

  readonly #effectsOf = (tool: RuledTool): CautiousEffects => {
    let effects = this.#effects.get(tool)
    if (effects) return effects
    effects = cautiousEffects(parseObject(this.#deps.catalog.definitions.json(tool.definitionId)))
    this.#effects.set(tool, effects)
    return effects
  }

  #read(at?: Instant): RuleRecord[] {
    return this.#history.rows({}, at).map(recordOf)
  }
}
