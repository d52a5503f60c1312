import { MODERN_REVISION } from '../../../../../mcp/eras.ts'

const SPECIFICATION = 'https://modelcontextprotocol.io/specification'
const APPS = 'https://github.com/modelcontextprotocol/ext-apps/blob/main/specification/2026-01-26'

const FIRST = '2024-11-05'
const STREAMABLE = '2025-03-26'
const HTTP = 'basic/transports/streamable-http'
const DISCOVERY = 'basic/authorization/authorization-server-discovery'

/** Where each section is, from each revision on in which it moved. */
const SECTIONS = {
  stdio: { [FIRST]: 'basic/transports#stdio', [MODERN_REVISION]: 'basic/transports/stdio' },
  shutdown: {
    [FIRST]: 'basic/lifecycle#shutdown',
    [MODERN_REVISION]: 'basic/transports/stdio#shutdown',
  },
  messages: { [FIRST]: 'basic/messages', [STREAMABLE]: 'basic#messages' },
  responses: { [FIRST]: 'basic/messages#responses', [STREAMABLE]: 'basic#responses' },
  handshake: { [FIRST]: 'basic/lifecycle#initialization', [MODERN_REVISION]: 'server/discover' },
  capabilities: { [FIRST]: 'architecture#capability-negotiation' },
  ping: { [FIRST]: 'basic/utilities/ping#behavior-requirements' },
  meta: { [MODERN_REVISION]: 'basic#_meta' },
  versions: { [MODERN_REVISION]: 'basic/versioning#protocol-version-negotiation' },
  caching: { [MODERN_REVISION]: 'server/utilities/caching#cacheable-results' },
  pagination: { [FIRST]: 'server/utilities/pagination' },
  logging: { [FIRST]: 'server/utilities/logging#capabilities' },
  completions: { [FIRST]: 'server/utilities/completion' },

  toolsCapability: { [FIRST]: 'server/tools#capabilities' },
  promptsCapability: { [FIRST]: 'server/prompts#capabilities' },
  resourcesCapability: { [FIRST]: 'server/resources#capabilities' },
  tools: { [FIRST]: 'server/tools#tool' },
  toolNames: { [FIRST]: 'server/tools#tool', '2025-11-25': 'server/tools#tool-names' },
  toolHeaders: { [MODERN_REVISION]: 'server/tools#x-mcp-header' },
  toolSafety: { [FIRST]: 'server/tools#security-considerations' },
  prompts: { [FIRST]: 'server/prompts#prompt' },
  resources: { [FIRST]: 'server/resources#resource' },
  resourceTemplates: { [FIRST]: 'server/resources#resource-templates' },
  appLink: { [FIRST]: `${APPS}/apps.mdx#resource-discovery` },
  appContent: { [FIRST]: `${APPS}/apps.mdx#content-requirements` },

  oldTransport: {
    [FIRST]: 'basic/transports#http-with-sse',
    [STREAMABLE]: 'basic/transports#backwards-compatibility',
  },
  origin: {
    [FIRST]: 'basic/transports#security-warning',
    [MODERN_REVISION]: `${HTTP}#security-%26-endpoint`,
  },
  posting: {
    [STREAMABLE]: 'basic/transports#sending-messages-to-the-server',
    [MODERN_REVISION]: `${HTTP}#sending-messages`,
  },
  listening: { [STREAMABLE]: 'basic/transports#listening-for-messages-from-the-server' },
  sessions: { [STREAMABLE]: 'basic/transports#session-management' },
  versionHeader: {
    '2025-06-18': 'basic/transports#protocol-version-header',
    [MODERN_REVISION]: `${HTTP}#protocol-version-header`,
  },
  mirroredHeaders: { [MODERN_REVISION]: `${HTTP}#server-validation` },

  resourceMetadata: {
    '2025-06-18': 'basic/authorization#authorization-server-location',
    [MODERN_REVISION]: `${DISCOVERY}#authorization-server-location`,
  },
  issuerMetadata: {
    '2025-06-18': 'basic/authorization#server-metadata-discovery',
    '2025-11-25': 'basic/authorization#authorization-server-metadata-discovery',
    [MODERN_REVISION]: `${DISCOVERY}#authorization-server-metadata-discovery`,
  },
  pkce: {
    '2025-06-18': 'basic/authorization#authorization-code-protection',
    [MODERN_REVISION]: 'basic/authorization/security-considerations#authorization-code-protection',
  },
  https: {
    '2025-06-18': 'basic/authorization#communication-security',
    [MODERN_REVISION]: 'basic/authorization/security-considerations#communication-security',
  },
} satisfies Record<string, Record<string, string>>

export type Section = keyof typeof SECTIONS

/** In `revision`, or else in the first that has the section. */
export function sectionUrl(section: Section, revision: string): string {
  const places = Object.entries(SECTIONS[section])
  const [since = revision, path = ''] =
    places.findLast(([from]) => from <= revision) ?? places[0] ?? []
  return URL.canParse(path)
    ? path
    : `${SPECIFICATION}/${since > revision ? since : revision}/${path}`
}
