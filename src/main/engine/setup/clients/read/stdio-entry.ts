import { isAbsolute, join, resolve, win32 } from 'node:path'
import type { StdioTarget } from '../../../../../shared/contract/target.ts'
import { ToolwatchError } from '../../../../../shared/errors.ts'
import type { EntryFields } from './entry-fields.ts'
import { shellWords } from './shell-words.ts'

export interface StdioScope {
  home: string
  project?: string
  /** Absent when the text was pasted, and no file may be read. */
  readEnvFile?: (path: string) => Record<string, string>
}

export function fromHome(path: string, home: string): string {
  return /^~([\\/]|$)/.test(path) ? join(home, path.slice(1)) : path
}

function absolute(path: string, scope: StdioScope): string {
  const full = fromHome(path, scope.home)
  const settled = isAbsolute(full) || win32.isAbsolute(full) || full.startsWith('${env:')
  return settled ? full : resolve(scope.project ?? scope.home, full)
}

function envOfFile(path: string, scope: StdioScope): Record<string, string> {
  if (scope.readEnvFile) return scope.readEnvFile(absolute(path, scope))
  throw new ToolwatchError(
    'invalid_input',
    'It takes variables from a file ("envFile"). Import the config file, or put them under "env".',
  )
}

export function readStdioEntry(
  command: NonNullable<EntryFields['command']>,
  fields: EntryFields,
  scope: StdioScope,
  expand: (text: string) => string,
): StdioTarget {
  const launch = typeof command === 'string' ? { ...fields, path: command } : command
  const line = expand(launch.path).trim()
  // Some clients accept a whole command line here. A path with spaces is not one.
  const [program = '', ...leading] = /^[\w.-]+\s/.test(line) ? shellWords(line) : [line]

  const env = fields.envFile ? envOfFile(expand(fields.envFile), scope) : {}
  for (const name of fields.env_vars ?? []) env[name] = `\${env:${name}}`
  for (const [name, value] of Object.entries(launch.env ?? {})) env[name] = expand(value)

  const cwd = fields.cwd ? absolute(expand(fields.cwd), scope) : scope.project
  return {
    type: 'stdio',
    command: fromHome(program, scope.home),
    args: [...leading, ...(launch.args ?? []).map(expand)],
    env,
    ...(cwd !== undefined && { cwd }),
  }
}
