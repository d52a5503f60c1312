import { unescape } from 'node:querystring'

/** `/mcp`, or `/mcp/SOURCE`. */
const GATEWAY_PATH = /^\/mcp(?:\/([^/?]+))?\/?(?:\?|$)/

export function isGatewayPath(url = ''): boolean {
  return GATEWAY_PATH.test(url)
}

/** The id or name of the Source in a gateway's path. Undefined for the combined endpoint. */
export function sourceIn(url = ''): string | undefined {
  const source = GATEWAY_PATH.exec(url)?.[1]
  return source && unescape(source)
}
