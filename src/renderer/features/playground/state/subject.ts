import { routeTo } from '../../../services/route.ts'

/** What is being tried. `name` is a native name, a URI or a URI template. */
export interface Subject {
  source: string
  kind: 'tool' | 'prompt' | 'resource' | 'template' | 'request'
  name: string
}

type Filters = Partial<Record<string, string>>

/** What a server lists. */
export type ListedSubject = Subject & { kind: Exclude<Subject['kind'], 'request'> }

export function isListed(subject: Subject): subject is ListedSubject {
  return subject.kind !== 'request'
}

export function keyOf({ source, kind, name }: Subject): string {
  return `${source}/${kind}/${name}`
}

/** The filters that select it, and nothing else. */
export function filtersOf({ source, kind, name }: Subject): Filters {
  const none = {
    tool: undefined,
    prompt: undefined,
    uri: undefined,
    call: undefined,
    request: undefined,
  }
  if (kind === 'request') return { source, ...none, request: 'any' }
  return { source, ...none, [kind === 'tool' || kind === 'prompt' ? kind : 'uri']: name }
}

export function routeOf(subject: Subject, agent?: string): string {
  return routeTo('/playground', { ...filtersOf(subject), agent })
}

/** A URI cannot hold braces, so one that does is a template. */
export function subjectAt(source: string, uri: string): ListedSubject {
  return { source, kind: /\{[^}\s]+\}/.test(uri) ? 'template' : 'resource', name: uri }
}

/** Its arguments are a whole request, method included. */
export function anyRequest(source: string): Subject {
  return { source, kind: 'request', name: 'Any request' }
}

export function subjectIn(
  source: string,
  { tool, prompt, uri, request }: Filters,
): Subject | undefined {
  if (tool) return { source, kind: 'tool', name: tool }
  if (prompt) return { source, kind: 'prompt', name: prompt }
  if (uri) return subjectAt(source, uri)
  return request ? anyRequest(source) : undefined
}

/** What the button that sends it says. */
export const VERBS = {
  tool: 'Run',
  prompt: 'Get',
  resource: 'Read',
  template: 'Read',
  request: 'Send',
}
