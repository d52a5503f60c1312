import type { Environment } from '../engine/upstream/types.ts'

const CARRIER = 'TOOLWATCH_WORD_'
const SHELL_NAME = /^[A-Za-z_]\w*$/

/**
 * The library starts a command through several shells, some of them before it is confined. Its
 * words and variables therefore travel in variables that mean nothing to those, and are unpacked by
 * the last one, which first says on descriptor 3 that the sandbox stands.
 */
export function packed(words: string[], env: Environment): { script: string; env: Environment } {
  const entries = Object.entries(env).filter(([, value]) => value !== undefined)
  const settings = entries.filter(([name]) => SHELL_NAME.test(name)).map((it) => it.join('='))
  const carried = [...settings, ...words]
  const names = carried.map((_, at) => CARRIER + at)
  const script = [
    `set -- ${names.map((name) => `"$${name}"`).join(' ')}`,
    `unset \${!${CARRIER}@}`,
    `export -- "\${@:1:${settings.length}}"`,
    `shift ${settings.length}`,
    'echo >&3',
    'exec -- "$@" 3>&-',
  ].join('\n')
  return {
    script,
    env: Object.fromEntries([
      // A shell cannot set these, and hands them on as they are.
      ...entries.filter(([name]) => !SHELL_NAME.test(name) && !name.startsWith('BASH_FUNC_')),
      ...names.map((name, at) => [name, carried[at]] as const),
    ]),
  }
}
