import type { Era } from '../../../../../mcp/eras.ts'
import type { LintFinding } from '../../../../../shared/contract/lint.ts'
import type { Answer } from '../probes/answers.ts'
import type { HttpServer } from '../probes/http.ts'
import type { List } from '../probes/lists.ts'
import type { Prober } from '../probes/prober.ts'
import type { Visit } from '../probes/visit.ts'
import type { Section } from './sections.ts'

export interface Breach extends Pick<LintFinding, 'level' | 'message' | 'fix'> {
  path: string[]
  section: Section
}

/** What every rule knows, even of a server that did not shake hands. */
export interface Seen extends Visit {
  revision: string
  /** A server's words, masked and cut to fit a message. */
  quote: (text: string) => string
}

export interface Greeted extends Seen {
  prober: Prober
  lists: List[]
}

export interface OverHttp extends Greeted {
  server: HttpServer
}

export type Breaches = Iterable<Breach> | AsyncIterable<Breach>

export interface Rule {
  name: string
  /** Undefined where the rule does not apply. */
  apply(seen: Seen | Greeted): Breaches | undefined
}

type TransportKind = 'stdio' | 'http' | 'sse'

export interface Scope {
  era?: Era
  /** The first revision that has the rule. */
  since?: string
  over?: TransportKind[]
}

type Words = Pick<Breach, 'message' | 'fix'>

export function error(section: Section, path: string[], words: Words): Breach {
  return { level: 'error', section, path, ...words }
}

export function warning(section: Section, path: string[], words: Words): Breach {
  return { level: 'warning', section, path, ...words }
}

/** What became of a request, as a sentence. */
export function told(answer: Exclude<Answer, { kind: 'unknown' }>, { quote }: Seen): string {
  if (answer.kind === 'none') return answer.why
  if (answer.kind === 'result') return 'The server answered with a result.'
  const status = answer.status === undefined ? '' : `HTTP ${answer.status} and `
  return `The server answered with ${status}error ${answer.code}: "${quote(answer.message)}".`
}

/** A request that every server of the era answers at once, and that changes nothing. */
export function idleMethod({ prober }: Greeted): string {
  return prober.era === 'modern' ? 'server/discover' : 'ping'
}
