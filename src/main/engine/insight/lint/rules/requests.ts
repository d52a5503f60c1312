import { ERROR_CODE } from '../../../../../mcp/errors.ts'
import { mirroredHeaders } from '../../../../../mcp/headers.ts'
import { objectOf } from '../../../../../mcp/json.ts'
import { META_KEY } from '../../../../../mcp/meta.ts'
import type { Answer } from '../probes/answers.ts'
import { askFirst } from '../probes/first-request.ts'
import { type Breach, error, type Greeted, told, warning } from './rule.ts'

const NO_SUCH_METHOD = 'toolwatch/no-such-method'
/** Later than any real revision, so that no server takes it for a legacy one. */
export const NO_SUCH_REVISION = '2999-01-01'

/** Whether it is that error, with that status if it came over HTTP. */
function isError(answer: Answer, code: number, status: number): boolean {
  return answer.kind === 'error' && answer.code === code && (answer.status ?? status) === status
}

export async function* ping(seen: Greeted): AsyncIterable<Breach> {
  const answer = await seen.prober.ask('ping')
  if (answer.kind === 'result' || answer.kind === 'unknown') return
  yield error('ping', ['replies', 'ping'], {
    message: `A ping did not get its empty result. ${told(answer, seen)}`,
    fix: 'Answer ping with "result": {}. Clients take anything else for a dead connection.',
  })
}

export async function* unknownMethod(seen: Greeted): AsyncIterable<Breach> {
  const { prober } = seen
  const answer = await prober.ask(NO_SUCH_METHOD)
  if (answer.kind === 'unknown') return
  const needs404 = prober.era === 'modern' && prober.channel.transport.kind === 'http'
  if (isError(answer, ERROR_CODE.methodNotFound, needs404 ? 404 : (answer.status ?? 0))) return
  // JSON-RPC demands an error. Only the modern era's HTTP demands a particular one.
  const isRefused = answer.kind === 'error' || (answer.status ?? 0) >= 400
  const level = isRefused && !needs404 ? warning : error
  yield level(needs404 ? 'versionHeader' : 'messages', ['replies', NO_SUCH_METHOD], {
    message: `A method that does not exist did not get "Method not found". ${told(answer, seen)}`,
    fix: `Answer every unknown request with ${needs404 ? 'HTTP 404 and ' : ''}error ${ERROR_CODE.methodNotFound}. Clients rely on it to learn what a server lacks.`,
  })
}

function withStatus(answer: Answer, code: number): string {
  return `${answer.status === undefined ? '' : 'HTTP 400 and '}error ${code}`
}

function isUnsupported(answer: Answer): boolean {
  const lists = answer.kind === 'error' && Array.isArray(objectOf(answer.data).supported)
  return lists && isError(answer, ERROR_CODE.unsupportedRevision, 400)
}

export async function* unknownRevision(seen: Greeted): AsyncIterable<Breach> {
  const { prober, target } = seen
  const method = 'server/discover'
  const asking = {
    meta: { [META_KEY.revision]: NO_SUCH_REVISION },
    headers: mirroredHeaders(NO_SUCH_REVISION, method, {}),
  }
  let answer = await prober.ask(method, undefined, asking)
  // Over stdio the official SDK reads the revision from a process's first request, as clients send it.
  if (answer.kind === 'result' && target?.type === 'stdio') {
    answer = await askFirst(target, seen, prober.draft(method, undefined, asking))
  }
  if (answer.kind === 'unknown' || isUnsupported(answer)) return
  yield error('versions', ['requests', '_meta', META_KEY.revision], {
    message: `A request for revision ${NO_SUCH_REVISION} was not refused with a list of those that are supported. ${told(answer, seen)}`,
    fix: `Answer with ${withStatus(answer, ERROR_CODE.unsupportedRevision)}, and name the server’s revisions in "data.supported".`,
  })
}

export async function* requestMeta(seen: Greeted): AsyncIterable<Breach> {
  const method = seen.lists.find(({ declared }) => declared)?.method ?? 'server/discover'
  const meta = { [META_KEY.clientCapabilities]: undefined }
  const answer = await seen.prober.ask(method, undefined, { meta, slow: true })
  if (answer.kind === 'unknown' || isError(answer, ERROR_CODE.invalidParams, 400)) return
  yield error('meta', ['requests', '_meta', META_KEY.clientCapabilities], {
    message: `A request without the client’s capabilities was not refused as malformed. ${told(answer, seen)}`,
    fix: `Answer a request that lacks a required key of "_meta" with ${withStatus(answer, ERROR_CODE.invalidParams)}.`,
  })
}
