import { homedir } from 'node:os'
import { join } from 'node:path'
import { placeVariables } from '../../../../../shared/place-variables.ts'

/** Everything that decides where a client keeps its files. */
export interface Machine {
  platform: NodeJS.Platform
  home: string
  env: NodeJS.ProcessEnv
}

export function machineOf(env: NodeJS.ProcessEnv, platform = process.platform): Machine {
  return { platform, env, home: (platform === 'win32' ? env.USERPROFILE : env.HOME) || homedir() }
}

export interface MachineDeps {
  env: NodeJS.ProcessEnv
  shellEnv: () => Promise<NodeJS.ProcessEnv>
}

/** An app that was started from a dock lacks the variables that the user's clients see. */
export async function usersMachine({ env, shellEnv }: MachineDeps): Promise<Machine> {
  return machineOf({ ...placeVariables(await shellEnv()), ...placeVariables(env) })
}

const CLAUDE_MANAGED: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:\\Program Files\\ClaudeCode',
}

/** The folders that a client's paths may start with. */
function baseFolders({ platform, home, env }: Machine): Record<string, string | undefined> {
  const windows = platform === 'win32'
  const roaming = env.APPDATA || join(home, 'AppData', 'Roaming')
  const config = windows ? roaming : env.XDG_CONFIG_HOME || join(home, '.config')
  const mac = platform === 'darwin'
  return {
    '~': home,
    APP: mac ? join(home, 'Library', 'Application Support') : config,
    CONFIG: mac ? join(home, '.config') : config,
    LOCALAPPDATA: windows ? env.LOCALAPPDATA || join(home, 'AppData', 'Local') : undefined,
    CLAUDE_CONFIG_DIR: env.CLAUDE_CONFIG_DIR || home,
    CLAUDE_HOME: env.CLAUDE_CONFIG_DIR || join(home, '.claude'),
    CLAUDE_MANAGED: CLAUDE_MANAGED[platform] ?? '/etc/claude-code',
    CODEX_HOME: env.CODEX_HOME || join(home, '.codex'),
    GEMINI_CLI_HOME: env.GEMINI_CLI_HOME || home,
  }
}

/** Splits `APP/Code/User/mcp.json` into its folder here and the rest; undefined on another OS. */
export function locate(machine: Machine, path: string): [base: string, rest: string] | undefined {
  const [name = '', ...rest] = path.split('/')
  const base = baseFolders(machine)[name]
  return base === undefined ? undefined : [base, rest.join('/')]
}
