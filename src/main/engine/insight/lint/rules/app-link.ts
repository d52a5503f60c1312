import { listOf, objectOf } from '../../../../../mcp/json.ts'
import { type Breach, error, type Greeted, told } from './rule.ts'

const APP_TYPE = 'text/html;profile=mcp-app'

function linkOf(tool: unknown): { uri: unknown; path: string[] } {
  const meta = objectOf(objectOf(tool)._meta)
  const { resourceUri } = objectOf(meta.ui)
  return resourceUri === undefined
    ? { uri: meta['ui/resourceUri'], path: ['_meta', 'ui/resourceUri'] }
    : { uri: resourceUri, path: ['_meta', 'ui', 'resourceUri'] }
}

async function breachOf(uri: unknown, path: string[], seen: Greeted): Promise<Breach | undefined> {
  const named = seen.quote(JSON.stringify(uri))
  if (typeof uri !== 'string' || !uri.startsWith('ui://')) {
    return error('appContent', path, {
      message: `The App’s link ${named} does not start with ui://.`,
      fix: 'Serve the App as a resource with a ui:// URI, and link to that.',
    })
  }
  const answer = await seen.prober.ask('resources/read', { uri }, { slow: true })
  if (answer.kind === 'unknown') return undefined
  if (answer.kind !== 'result') {
    return error('appLink', path, {
      message: `The App ${named} cannot be read. ${told(answer, seen)}`,
      fix: 'Register a resource under exactly this URI, or correct the link.',
    })
  }
  if (answer.value.resultType === 'input_required') return undefined
  const isApp = listOf(answer.value.contents).some((content) => {
    const { mimeType, text, blob } = objectOf(content)
    const type = typeof mimeType === 'string' && mimeType.replaceAll(' ', '').toLowerCase()
    return type === APP_TYPE && typeof (text ?? blob) === 'string'
  })
  if (isApp) return undefined
  return error('appContent', path, {
    message: `Reading ${named} gives no content of the type ${APP_TYPE}.`,
    fix: `Return the page as "text" or "blob", with "mimeType": "${APP_TYPE}".`,
  })
}

/** Each link is read once, and reported at the first Tool that has it. */
export async function* appLink(seen: Greeted): AsyncIterable<Breach> {
  const tried = new Set<unknown>([undefined, null])
  for (const { label, value } of seen.lists.find((it) => it.member === 'tools')?.entries ?? []) {
    const { uri, path } = linkOf(value)
    if (tried.has(uri)) continue
    tried.add(uri)
    const breach = await breachOf(uri, ['tools', label, ...path], seen)
    if (breach) yield breach
  }
}
