import { STATUS_CODES } from 'node:http'
import type { Failure } from '../../../../shared/contract/checks.ts'
import { EXTENDED_ACCEPTS, Fault, protocolFault } from '../fault.ts'
import { checkUrl } from '../reach.ts'

export function codeOf(error: Error): string {
  return 'code' in error && typeof error.code === 'string' ? error.code : error.name
}

export function lostFault(what: string): Fault {
  return new Fault('connection_lost', {
    stage: 'connect',
    message: `${what} before the server answered.`,
    next_step: 'Check that the server is still running, and look at its log.',
  })
}

/** An error of a connection that had been made. */
export function socketFault(error: Error): Fault {
  if (error instanceof Fault) return error
  const code = codeOf(error)
  if (error.name === 'HTTPParserError' || code === 'UND_ERR_HEADERS_OVERFLOW') {
    return new Fault('invalid_response', {
      stage: 'http',
      message: `The server’s response is not valid HTTP/1.1 (${error.message}).`,
      next_step:
        'Check the URL’s scheme and port. A server that speaks only HTTP/2 cannot be used.',
    })
  }
  return lostFault(
    code === 'UND_ERR_SOCKET' ? 'The connection closed' : `The connection failed (${code})`,
  )
}

function remedy(status: number, challenge: string): Omit<Failure, 'message'> {
  if (status === 401 && /resource_metadata=/i.test(challenge)) {
    return {
      stage: 'auth',
      next_step:
        'The server offers OAuth: sign in, or give the Connection a token that it accepts.',
      fix: { action: 'sign_in' },
    }
  }
  if (status === 401 || status === 403) {
    const next_step = 'Give the Connection a valid token or API key that may use this server.'
    return { stage: 'auth', next_step }
  }
  let next_step = 'Check that the URL is the server’s MCP endpoint; it often ends in /mcp.'
  if (status === 429) next_step = 'The server is limiting requests. Wait, then try again.'
  else if (status >= 500) next_step = 'The trouble is the server’s. Look at its log or status page.'
  return { stage: 'http', next_step }
}

/** A response without a JSON-RPC answer. `said` is its body, already masked and cut. */
export function statusFault(status: number, said: string, challenge = ''): Fault {
  const name = `HTTP ${status} ${STATUS_CODES[status] ?? ''}`.trim()
  if (status < 300) return protocolFault(`The server sent ${name} and no answer.`)
  const message = `The server answered ${name}${said ? `: ${said}` : '.'}`
  const failure = { ...remedy(status, challenge), message }
  return new Fault(status < 500 ? 'refused' : 'invalid_response', failure, status)
}

export function freshTokenFault(): Fault {
  const failure: Failure = {
    stage: 'auth',
    message: 'The server refused an OAuth token that had just been issued.',
    next_step:
      'Sign in again. If this recurs, check the audience and scope that the server expects.',
    fix: { action: 'sign_in' },
  }
  return new Fault('login_required', failure, 401)
}

export function encodingFault(encoding: string, decodable: boolean): Fault {
  return new Fault('invalid_response', {
    stage: 'http',
    message: `The server compressed its response with ${encoding}, though asked not to.`,
    next_step: 'Turn off compression on the server or its proxy.',
    ...(decodable && EXTENDED_ACCEPTS),
  })
}

/** A redirect that is not followed. User info and query values may be secret, and are not shown. */
export function redirectFault(
  status: number,
  to: URL,
  why: 'strict' | 'too_many' | 'other',
): Fault {
  const shown = `${to.origin}${to.pathname}${to.search && '?…'}`
  const failure: Failure = {
    stage: 'http',
    message: `The server redirects (HTTP ${status}) to ${shown}`,
    next_step: 'If that is the MCP endpoint and you trust it, use it as the Connection’s URL.',
  }
  if (why === 'too_many') failure.next_step = 'It redirects too many times. Use the final URL.'
  else if (shown === to.href && !checkUrl(shown, true))
    failure.fix = { action: 'use_url', url: shown }
  if (why === 'strict') {
    failure.next_step =
      'Use that URL, or switch to the extended contract, which follows this redirect.'
    failure.fix ??= EXTENDED_ACCEPTS.fix
  }
  return new Fault('refused', failure, status)
}
