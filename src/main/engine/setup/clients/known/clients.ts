import type { JsonObject } from '../../../../../mcp/json.ts'
import type { ClientId } from '../../../../../shared/client-ids.ts'
import { LIMITS } from '../../../../../shared/limits.ts'
import { SECOND } from '../../../../../shared/time.ts'

/**
 * - `braced`: `${VAR}` and `${VAR:-default}`.
 * - `bare`: `$VAR` anywhere.
 * - `whole`: `$VAR` as a whole value, for text whose client is not known.
 * - `editor`: `${input:id}`, `${workspaceFolder}` and their kin.
 */
export type VariableStyle = 'braced' | 'bare' | 'whole' | 'editor'

/** What differs between clients when an entry is read. */
export interface Dialect {
  /** Paths to the objects that hold servers. `*` stands for a project's folder. */
  roots: string[][]
  /** `${env:VAR}` is understood everywhere. */
  variables: VariableStyle[]
  /** The unit of an entry's `timeout`. */
  timeoutUnitMs?: number
}

export interface KnownClient extends Dialect {
  name: string
  /** The main file is the first that exists, else the first. New entries go under its first root. */
  userFiles: string[]
  /** Further user-level files. */
  otherFiles?: string[]
  projectFiles?: string[]
  /** Fields that our stdio entry needs beside `command`, `args` and `env`. */
  stdio?: JsonObject
  /** Fields for the combined entry, which stop the client from cutting a long Call short. */
  patience?: JsonObject
  /** What the client puts before a Tool's name; `*` stands for the server's. */
  toolPrefix?: string
  /** Files with permission rules that name Tools: the user's, and those of a project. */
  ruleFiles?: string[]
  projectRuleFiles?: string[]
  /** A file beside the user's own, in which the client notes `{ NAME: { enabled } }`. */
  enablementFile?: string
  /** Absent: the client's file cannot name an HTTP server. */
  http?: { url: string; headers: string; fields?: JsonObject }
  /** Where these facts come from, and when they were compared with it. */
  source: string
  checked: string
}

const LONGEST_CALL_SECONDS = LIMITS.callTotalMs / SECOND
const MCP_SERVERS = [['mcpServers']]
const PLAIN_HTTP = { url: 'url', headers: 'headers' }
const TYPED_HTTP = { ...PLAIN_HTTP, fields: { type: 'http' } }
const CLINE_FILE = 'User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json'

export const CLIENTS: Record<ClientId, KnownClient> = {
  'claude-desktop': {
    name: 'Claude Desktop',
    userFiles: [
      'LOCALAPPDATA/Packages/Claude_*/LocalCache/Roaming/Claude/claude_desktop_config.json',
      'APP/Claude/claude_desktop_config.json',
    ],
    roots: MCP_SERVERS,
    variables: [],
    source: 'Set-up guides of MCP servers',
    checked: '2027-01-02',
  },
  'claude-code': {
    name: 'Claude Code',
    userFiles: ['CLAUDE_CONFIG_DIR/.claude.json'],
    projectFiles: ['.mcp.json'],
    roots: [['mcpServers'], ['projects', '*', 'mcpServers']],
    variables: ['braced'],
    toolPrefix: 'mcp__*__',
    ruleFiles: ['CLAUDE_HOME/settings.json', 'CLAUDE_MANAGED/managed-settings.json'],
    projectRuleFiles: ['.claude/settings.json', '.claude/settings.local.json'],
    stdio: { type: 'stdio' },
    http: TYPED_HTTP,
    source: 'The @anthropic-ai/claude-code package',
    checked: '2027-01-02',
  },
  cursor: {
    name: 'Cursor',
    userFiles: ['~/.cursor/mcp.json'],
    projectFiles: ['.cursor/mcp.json'],
    roots: MCP_SERVERS,
    variables: ['editor'],
    http: PLAIN_HTTP,
    source: 'Set-up guides of MCP servers',
    checked: '2027-01-02',
  },
  vscode: {
    name: 'VS Code',
    userFiles: ['APP/Code/User/mcp.json', 'APP/Code - Insiders/User/mcp.json'],
    otherFiles: ['APP/Code*/User/settings.json', 'APP/Code*/User/profiles/*/mcp.json'],
    projectFiles: ['.vscode/mcp.json', '.vscode/settings.json'],
    roots: [['servers'], ['mcp', 'servers'], ['mcp.servers']],
    variables: ['editor'],
    stdio: { type: 'stdio' },
    http: TYPED_HTTP,
    source: 'microsoft/vscode-docs, docs/copilot/reference/mcp-configuration.md',
    checked: '2027-01-02',
  },
  windsurf: {
    name: 'Windsurf',
    userFiles: ['~/.codeium/windsurf/mcp_config.json'],
    roots: MCP_SERVERS,
    variables: ['editor'],
    http: { url: 'serverUrl', headers: 'headers' },
    source: 'The Windsurf manual, Cascade, MCP',
    checked: '2027-01-02',
  },
  codex: {
    name: 'Codex',
    userFiles: ['CODEX_HOME/config.toml'],
    projectFiles: ['.codex/config.toml'],
    roots: [['mcp_servers']],
    patience: { startup_timeout_sec: 60, tool_timeout_sec: LONGEST_CALL_SECONDS },
    toolPrefix: 'mcp__*__',
    variables: [],
    http: { url: 'url', headers: 'http_headers' },
    source: 'The @openai/codex package',
    checked: '2027-01-02',
  },
  'gemini-cli': {
    name: 'Gemini CLI',
    userFiles: ['GEMINI_CLI_HOME/.gemini/settings.json'],
    projectFiles: ['.gemini/settings.json'],
    roots: MCP_SERVERS,
    variables: ['braced', 'bare'],
    timeoutUnitMs: 1,
    toolPrefix: 'mcp_*_',
    ruleFiles: ['GEMINI_CLI_HOME/.gemini/settings.json', 'GEMINI_CLI_HOME/.gemini/policies/*.toml'],
    enablementFile: 'mcp-server-enablement.json',
    http: TYPED_HTTP,
    source: 'The @google/gemini-cli package',
    checked: '2027-01-02',
  },
  zed: {
    name: 'Zed',
    userFiles: ['CONFIG/zed/settings.json'],
    projectFiles: ['.zed/settings.json'],
    roots: [['context_servers']],
    toolPrefix: 'mcp:*:',
    ruleFiles: ['CONFIG/zed/settings.json'],
    variables: [],
    http: PLAIN_HTTP,
    source: 'zed-industries/zed, docs/src/ai/mcp.md, and set-up guides of MCP servers',
    checked: '2027-01-02',
  },
  cline: {
    name: 'Cline',
    userFiles: [`APP/Code/${CLINE_FILE}`, `APP/Code - Insiders/${CLINE_FILE}`],
    roots: MCP_SERVERS,
    variables: [],
    timeoutUnitMs: SECOND,
    patience: { timeout: LONGEST_CALL_SECONDS },
    http: { ...PLAIN_HTTP, fields: { type: 'streamableHttp' } },
    source: 'cline/cline, src/services/mcp/schemas.ts',
    checked: '2027-01-02',
  },
}

/** For a snippet or a file that belongs to no known client. */
export const ANY_DIALECT: Dialect = {
  roots: [
    ...new Map(
      Object.values(CLIENTS).flatMap(({ roots }) => roots.map((root) => [String(root), root])),
    ).values(),
  ],
  variables: ['braced', 'whole', 'editor'],
}

/** The name of the combined entry. */
export const OWN_ENTRY = 'toolwatch'
