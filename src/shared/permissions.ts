/** What a token of the catalog API may allow. */
export const READ_CATALOG = 'tools:read_catalog'
export const READ_AGENTS = 'agent:read'

export function readAgent(agent: string): string {
  return `${READ_AGENTS}:${agent}`
}
