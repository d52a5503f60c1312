import type { Instant } from '../../../../shared/domain.ts'
import { estimateEffect } from '../../../../shared/effects/index.ts'
import type { RuleTerms } from '../../../../shared/rules.ts'
import { Arguments } from './arguments.ts'
import { compileGlob } from './glob.ts'

export interface RuleRecord extends RuleTerms {
  readonly id: string
  readonly createdAt: Instant
}

/** What rules read of a Tool. A `CatalogEntry` is one. */
export interface RuledTool {
  source: { id: string }
  nativeName: string
  definitionId: number
}

/** What rules read of one Call. */
export interface RuledCall {
  /** The very text that is sent. */
  argumentsJson: string
  /** Whether it repeats an unknown Call. Asked at most once, and only when a rule depends on it. */
  repeats(): boolean
}

/** The rules that can match one Agent's Calls of one Tool. */
export interface ToolRules {
  /** Oldest first. */
  readonly all: readonly RuleRecord[]
  /** Those that match whatever the Call. */
  readonly always: readonly RuleRecord[]
  matching(call: RuledCall): readonly RuleRecord[]
}

export class RuleSet {
  readonly #rules: readonly RuleRecord[]
  readonly #definitionJson: (id: number) => string

  constructor(rules: readonly RuleRecord[], definitionJson: (id: number) => string) {
    this.#rules = rules
    this.#definitionJson = definitionJson
  }

  bearingOn(agentId: string, tool: RuledTool): ToolRules {
    const all = this.#rules.filter(
      (rule) =>
        (rule.agent_id ?? agentId) === agentId &&
        (rule.source_id ?? tool.source.id) === tool.source.id &&
        compileGlob(rule.tool ?? '*')(tool.nativeName),
    )
    const hasEffect = ({ effects }: RuleRecord, args: Arguments): boolean => {
      const definition = JSON.parse(this.#definitionJson(tool.definitionId))
      const { action } = estimateEffect({ ...definition, annotations: {} }, args.value)
      return (
        action === 'unknown' ||
        effects.includes(action) ||
        (action !== 'read' && effects.includes('changes'))
      )
    }
    return {
      all,
      always: all.filter(
        (rule) => rule.effects.length + rule.arguments.length === 0 && !rule.repeat,
      ),
      matching: (call) =>
        all.filter((rule) => {
          const args = new Arguments(call.argumentsJson)
          return (
            rule.arguments.every(
              ({ pointer, glob }) =>
                args.ambiguous || args.textsAt(pointer).some(compileGlob(glob)),
            ) &&
            (rule.effects.length === 0 || args.ambiguous || hasEffect(rule, args)) &&
            (!rule.repeat || call.repeats())
          )
        }),
    }
  }
}
