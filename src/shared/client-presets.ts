import { NEWEST_LEGACY_REVISION } from '../mcp/eras.ts'
import type { JsonObject } from '../mcp/json.ts'
import type { Implementation } from '../mcp/meta.ts'
import type { ClientId } from './client-ids.ts'

/** What a known client tells a server of itself. `CLIENT_NAMES` has its name for people. */
export interface ClientPreset {
  id: ClientId
  info: Implementation
  /** Null for a client of both eras, which takes the newest that the server speaks. */
  revision: string | null
  /** Where it speaks another to a server at a URL. */
  httpRevision?: string
  capabilities: JsonObject
}

const roots = { listChanged: true }
const elicitation = { form: {}, url: {} }
const extensions = { 'io.modelcontextprotocol/ui': { mimeTypes: ['text/html;profile=mcp-app'] } }
const tasks = { requests: { elicitation: { create: {} }, sampling: { createMessage: {} } } }

export const CLIENT_PRESETS: readonly ClientPreset[] = [
  {
    id: 'claude-code',
    info: { name: 'claude-code', version: '2.1.358' },
    revision: null,
    capabilities: { roots, elicitation },
  },
  {
    id: 'claude-desktop',
    info: { name: 'claude-ai', version: '0.1.0' },
    revision: NEWEST_LEGACY_REVISION,
    capabilities: { extensions },
  },
  {
    id: 'codex',
    info: { name: 'codex-mcp-client', version: '0.177.4' },
    revision: null,
    httpRevision: '2025-06-18',
    capabilities: { elicitation },
  },
  {
    id: 'cursor',
    info: { name: 'cursor-vscode', version: '1.0.0' },
    revision: NEWEST_LEGACY_REVISION,
    capabilities: { roots, elicitation: { form: {} }, extensions },
  },
  {
    id: 'gemini-cli',
    info: { name: 'gemini-cli-mcp-client', version: '0.72.0' },
    revision: NEWEST_LEGACY_REVISION,
    capabilities: { roots },
  },
  {
    id: 'vscode',
    info: { name: 'Visual Studio Code', version: '1.0.0' },
    revision: NEWEST_LEGACY_REVISION,
    capabilities: { roots, elicitation, sampling: {}, tasks, extensions },
  },
]
