import { isJsonObject, type JsonObject, listOf } from '../../../../../mcp/json.ts'
import { type ItemType, TYPE_WORDS } from '../../../../../shared/catalog-items.ts'
import { readDefinition } from '../../../tenant/compatibility/definition.ts'
import { quoted } from '../../../tenant/compatibility/schema/validate.ts'
import { breaking, fieldChanges, harmless, redescribed, type Sentence } from './sentences.ts'
import { someOf } from './values.ts'

function argumentsIn(list: unknown): Map<unknown, JsonObject> {
  const declared = listOf(list).filter(isJsonObject)
  return new Map(declared.map((argument) => [argument.name, argument]))
}

function isRequired(argument: JsonObject | undefined): boolean {
  return argument?.required === true
}

function argumentChanges(before: unknown, after: unknown): Sentence[] {
  const [olds, news] = [argumentsIn(before), argumentsIn(after)]
  const required = [...news.keys()]
    .filter((name) => isRequired(news.get(name)) && !isRequired(olds.get(name)))
    .map((name) => `Argument ${quoted(name)} is ${olds.has(name) ? 'now' : 'new and'} required.`)
  const optional = [...news.keys()].filter((name) => !isRequired(news.get(name)))
  const others = {
    'New and optional': optional.filter((name) => !olds.has(name)),
    'Now optional': optional.filter((name) => isRequired(olds.get(name))),
    'No longer declared': [...olds.keys()].filter((name) => !news.has(name)),
  }
  return [
    ...required.map(breaking),
    ...Object.entries(others)
      .filter(([, names]) => names.length > 0)
      .map(([what, names]) => harmless(`${what}: ${someOf(names)}.`)),
    ...redescribed(olds, news),
  ]
}

/** Between two definitions of instructions, a prompt or a template. */
export function itemChanges(type: ItemType, before?: string, after?: string): Sentence[] {
  if (before === undefined || before === after) return []
  if (type === 'instructions')
    return [harmless(`The instructions ${after === undefined ? 'were removed' : 'changed'}.`)]
  if (after === undefined) return [breaking(`The ${TYPE_WORDS[type].noun} was removed.`)]
  const closerLooks = { ...(type === 'prompt' && { arguments: argumentChanges }) }
  return fieldChanges(readDefinition(before), readDefinition(after), closerLooks)
}
