// How each real client is configured, and started against the scripted model.
import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { stringify } from 'smol-toml'
import type { JsonObject } from '../../src/mcp/json.ts'

export interface World {
  /** Holds the clients' packages. */
  modules: string
  home: string
  projects: [string, string]
  /** Commands by their keys, which every client takes in this form. */
  servers: Record<string, { command: string; args: string[]; env?: Record<string, string> }>
  /** A server that is reached by URL. */
  remote: string
}

export interface RealClient {
  /** Gives the file that `connect` will change. */
  configure: (world: World) => string
  start: (world: World, model: string) => { command: string[]; env: Record<string, string> }
  /** It fills in variables among a command's arguments. */
  fillsArguments: boolean
  givesRoots: boolean
}

const PROMPT = 'Follow the script.'

function save(home: string, path: string, content: JsonObject): string {
  const file = join(home, path)
  mkdirSync(dirname(file), { recursive: true })
  writeFileSync(
    file,
    path.endsWith('.toml') ? stringify(content) : JSON.stringify(content, null, 2),
  )
  return file
}

/** The probe, with an argument and a variable that the client fills in for each window. */
function probeWith({ servers: { probe } }: World, label: string): JsonObject {
  return {
    ...probe,
    args: [...(probe?.args ?? []), `--label=${label}`],
    env: { ...probe?.env, LABEL: label },
  }
}

export const REAL_CLIENTS: Record<string, RealClient> = {
  'claude-code': {
    fillsArguments: true,
    givesRoots: true,
    configure(world) {
      const { home, servers, remote, projects } = world
      const allow = [...Object.keys(servers), 'remote', 'local'].map((name) => `mcp__${name}`)
      save(home, '.claude/settings.json', { permissions: { allow, deny: ['mcp__probe__purge'] } })
      return save(home, '.claude.json', {
        hasCompletedOnboarding: true,
        mcpServers: {
          ...servers,
          probe: probeWith(world, '${WINDOW_LABEL}'),
          remote: { type: 'http', url: remote },
        },
        projects: { [projects[0]]: { mcpServers: { local: servers.probe } } },
      })
    },
    start: ({ modules }, model) => ({
      command: [
        process.execPath,
        join(modules, '@anthropic-ai/claude-code/cli-wrapper.cjs'),
        '-p',
        PROMPT,
      ],
      env: {
        ANTHROPIC_BASE_URL: model,
        ANTHROPIC_API_KEY: 'scripted',
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
        ENABLE_TOOL_SEARCH: 'false',
        // Otherwise its first request leaves out a server that is slow to start.
        CLAUDE_CODE_MCP_STARTUP_WAIT_MS: '120000',
      },
    }),
  },

  'gemini-cli': {
    fillsArguments: true,
    givesRoots: true,
    configure(world) {
      const { home, servers, remote } = world
      const all = {
        ...servers,
        probe: probeWith(world, '$WINDOW_LABEL'),
        remote: { httpUrl: remote },
      }
      const rule = [{ mcpName: 'probe', toolName: 'purge', decision: 'deny', priority: 900 }]
      save(home, '.gemini/policies/mine.toml', { rule })
      return save(home, '.gemini/settings.json', {
        security: { auth: { selectedType: 'gemini-api-key' }, folderTrust: { enabled: false } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false },
        // It tells its model of its built-in skills in whatever order it finds their files.
        skills: { enabled: false },
        mcpServers: Object.fromEntries(
          Object.entries(all).map(([name, entry]) => [name, { ...entry, trust: true }]),
        ),
      })
    },
    start: ({ modules }, model) => ({
      command: [
        process.execPath,
        join(modules, '.bin/gemini'),
        '-m',
        'gemini-2.5-pro',
        '-p',
        PROMPT,
      ],
      env: { GOOGLE_GEMINI_BASE_URL: model, GEMINI_API_KEY: 'scripted' },
    }),
  },

  codex: {
    fillsArguments: false,
    givesRoots: false,
    configure({ home, servers, remote }) {
      const probe = { ...servers.probe, env_vars: ['WINDOW_LABEL'], disabled_tools: ['purge'] }
      const settings = {
        required: true,
        startup_timeout_sec: 120,
        default_tools_approval_mode: 'approve',
      }
      const all = Object.entries({ ...servers, probe, remote: { url: remote } })
      return save(home, '.codex/config.toml', {
        model: 'scripted',
        model_provider: 'scripted',
        mcp_servers: Object.fromEntries(
          all.map(([name, entry]) => [name, { ...entry, ...settings }]),
        ),
      })
    },
    start: ({ modules }, model) => ({
      command: [
        process.execPath,
        join(modules, '.bin/codex'),
        'exec',
        '--skip-git-repo-check',
        '-c',
        `model_providers.scripted={name="scripted",base_url="${model}/v1",wire_api="responses"}`,
        PROMPT,
      ],
      env: {},
    }),
  },
}
