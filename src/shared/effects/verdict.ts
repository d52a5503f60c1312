import { isJsonObject } from '../../mcp/json.ts'
import type { Effect, Evidence } from '../contract/effect.ts'
import { type Argument, argumentSignals, type flatten, switchedOn } from './arguments.ts'
import type { Definition } from './definition.ts'
import { type Action, gravest, type Clue, wordSet, wordsOf } from './signal.ts'
import { type Verb, verbOfDescription, verbOfName } from './verbs.ts'

export const DRY_RUN_KEYS = ['dryRun', 'dry_run', 'dry-run', 'dryrun']
const FOR_GOOD_KEYS = wordSet('permanent permanently overwrite purge hard')

export type Verdict = Pick<Effect, 'action' | 'confidence' | 'evidence'> & { reversible?: boolean }

function signalOf(from: 'name' | 'description', verb: Verb | undefined): Clue | undefined {
  return (
    verb && {
      ...verb,
      evidence: { from, text: `The ${from} says “${verb.word}”.` },
    }
  )
}

function hint(text: string): Evidence {
  return { from: 'annotations', text: `The server hints that it ${text}.` }
}

/** What the definition says of every Call. A sign of change beats a sign of reading. */
export function fromDefinition(definition: Definition): Verdict {
  const name = signalOf('name', verbOfName(definition.name))
  const description = signalOf('description', verbOfDescription(definition.description))
  const evidence = [name, description].flatMap((signal) => signal?.evidence ?? [])
  if (definition.readOnly) evidence.push(hint('only reads'))
  if (definition.destructive) evidence.push(hint('may destroy data'))

  const words =
    name?.action === 'read' || description?.action === 'delete'
      ? gravest([name, description])
      : (name ?? description)
  const action = words?.action ?? (definition.readOnly ? 'read' : 'unknown')
  // Making a chart or running a search changes nothing, and only the hint can tell us so.
  if (definition.readOnly && (action === 'create' || action === 'execute')) {
    return { action: 'read', confidence: 'low', evidence }
  }
  if (action === 'read' && definition.destructive) {
    return { action: 'unknown', confidence: 'low', evidence }
  }
  const votes = [name?.action, description?.action].filter((vote) => vote !== undefined)
  if (definition.readOnly) votes.push('read')
  const agreed = words !== undefined && votes.every((vote) => vote === action)
  const confidence = !agreed ? 'low' : votes.length > 1 ? 'high' : 'medium'
  return { action, reversible: words?.reversible, confidence, evidence }
}

/** A search Tool's query is words, unless the Tool speaks of a database. */
function searchesProse({ name, description }: Definition): boolean {
  return wordsOf(name).includes('search') && !/sql|database/i.test(`${name} ${description}`)
}

/** A Tool of this kind does whatever its arguments tell it to. */
export function isConduit(action: Action): boolean {
  return action === 'read' || action === 'execute' || action === 'unknown'
}

/** Arguments outweigh the definition, except that a Tool that changes things never just reads. */
function withArguments(general: Verdict, definition: Definition, values: Argument[]): Verdict {
  const use = { searchesProse: searchesProse(definition), runsCode: general.action === 'execute' }
  const signal = gravest(argumentSignals(values, use))
  if (!signal) return general
  const narrows = general.action === 'update' && signal.action === 'create'
  const isMilder = gravest<Verdict | Clue>([signal, general]) === general
  if (!isConduit(general.action) && !narrows && isMilder) return general
  const { action, reversible } = signal
  const confidence = action === 'unknown' ? 'low' : action === 'read' ? 'medium' : 'high'
  return { action, reversible, confidence, evidence: [signal.evidence, ...general.evidence] }
}

function overruled(verdict: Verdict, change: Partial<Verdict>, text: string): Verdict {
  return { ...verdict, ...change, evidence: [{ from: 'arguments', text }, ...verdict.evidence] }
}

/** What one Call does, given what `fromDefinition` says of every Call. */
export function verdictOn(
  tool: Definition,
  general: Verdict,
  args: unknown,
  { values, complete }: ReturnType<typeof flatten>,
): Verdict {
  let verdict = withArguments(general, tool, values)

  // A server ignores a switch that its schema does not declare.
  const dryRun = DRY_RUN_KEYS.find(
    (key) => isJsonObject(args) && args[key] === true && Object.hasOwn(tool.properties, key),
  )
  const forGood = switchedOn(values, FOR_GOOD_KEYS)
  if (dryRun !== undefined) {
    const change = { action: 'read', reversible: true, confidence: 'medium' } as const
    verdict = overruled(verdict, change, `${dryRun} is on, so nothing should change.`)
  } else if (verdict.action === 'read' && !complete) {
    const change = { action: 'unknown', confidence: 'low' } as const
    verdict = overruled(verdict, change, 'The arguments are too large to read whole.')
  } else if (verdict.action !== 'read' && forGood !== undefined) {
    verdict = overruled(verdict, { reversible: false }, `${forGood} is on.`)
  }
  return verdict
}
