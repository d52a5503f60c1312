import { ERROR_CODE } from '../../../../../mcp/errors.ts'
import { isJsonObject, type JsonObject, listOf, objectOf } from '../../../../../mcp/json.ts'
import type { Answer } from '../probes/answers.ts'
import type { List } from '../probes/lists.ts'
import { type Breach, error, type Greeted, told, warning } from './rule.ts'
import type { Section } from './sections.ts'

function isMissing(answer: Answer): boolean {
  if (answer.kind === 'error') return answer.code === ERROR_CODE.methodNotFound
  return answer.kind === 'none'
}

function* declaredList(list: List, seen: Greeted): Iterable<Breach> {
  const { capability: name, method, member, pages } = list
  const [first] = pages
  const path = ['capabilities', name]
  const section = seen.prober.era === 'modern' ? (`${name}Capability` as const) : 'capabilities'
  if (!first || first.kind === 'unknown') return
  if (first.kind !== 'result') {
    // Templates are optional, and an error of another kind may be a passing one.
    const level = isMissing(first) && member !== 'resourceTemplates' ? error : warning
    yield level(section, path, {
      message: `The server declares "${name}", but ${method} fails. ${told(first, seen)}`,
      fix: `Answer ${method}, with an empty list if there is nothing, or do not declare "${name}".`,
    })
  } else if (pages.some((page) => page.kind === 'result' && !Array.isArray(page.value[member]))) {
    yield error(section, ['replies', method, 'result', member], {
      message: `The result of ${method} has no "${member}" array.`,
      fix: `Give "${member}": [] when there is nothing to list.`,
    })
  }
}

/** Only Tools are asked for: a client that finds none declared never sees them. */
async function* undeclaredTools({ prober }: Greeted): AsyncIterable<Breach> {
  const answer = await prober.ask('tools/list')
  if (answer.kind !== 'result' || listOf(answer.value.tools).length === 0) return
  yield error('toolsCapability', ['capabilities', 'tools'], {
    message: 'The server lists Tools, but does not declare "tools".',
    fix: 'Add "tools": {} to its capabilities. Without it, clients do not ask for the list.',
  })
}

interface Trial {
  path: string[]
  section: Section
  method: string
  params: JsonObject
}

/** The features that can be tried without running anything. A subscription ends with the session. */
function* trials({ prober, lists }: Greeted): Iterable<Trial> {
  const { logging, completions, resources } = prober.greeting.capabilities
  const entries = (member: string): JsonObject[] =>
    lists.find((list) => list.member === member)?.entries.map(({ value }) => objectOf(value)) ?? []
  const prompt = entries('prompts').find((it) => listOf(it.arguments).length > 0)
  if (isJsonObject(completions) && prompt) {
    const { name } = objectOf(listOf(prompt.arguments)[0])
    const params = { ref: { type: 'ref/prompt', name: prompt.name }, argument: { name, value: '' } }
    yield { path: ['completions'], section: 'completions', method: 'completion/complete', params }
  }
  if (prober.era === 'modern') return
  // A server may keep one level for all of its clients, so a level is only set on our own process.
  if (isJsonObject(logging) && prober.channel.transport.kind === 'stdio') {
    const params = { level: 'info' }
    yield { path: ['logging'], section: 'logging', method: 'logging/setLevel', params }
  }
  const { uri } = entries('resources')[0] ?? {}
  if (objectOf(resources).subscribe === true && typeof uri === 'string') {
    const path = ['resources', 'subscribe']
    yield { path, section: 'resourcesCapability', method: 'resources/subscribe', params: { uri } }
  }
}

export async function* capability(seen: Greeted): AsyncIterable<Breach> {
  for (const list of seen.lists) {
    if (list.declared) yield* declaredList(list, seen)
    else if (list.member === 'tools') yield* undeclaredTools(seen)
  }
  for (const { path, section, method, params } of trials(seen)) {
    const answer = await seen.prober.ask(method, params, { slow: true })
    if (answer.kind === 'unknown' || !isMissing(answer)) continue
    yield warning(section, ['capabilities', ...path], {
      message: `The server declares "${path.join('.')}", but ${method} fails. ${told(answer, seen)}`,
      fix: `Answer ${method}, or do not declare "${path.join('.')}".`,
    })
  }
}
