import type { Sandbox } from '../../shared/contract/target.ts'
import { parseHost } from '../../shared/targets/sandbox.ts'
import type { Environment } from '../engine/upstream/types.ts'

const CARRIER = 'TOOLWATCH_WORD_'
const SHELL_NAME = /^[A-Za-z_]\w*$/
/** Where the library's proxy listens inside a sandbox on Linux. */
const PROXY_PORT = 3128

/**
 * A sandbox on Linux has a loopback of its own, and a database's driver knows of no proxy. These
 * lines carry each granted port of this machine through the proxy, and wait until they listen.
 */
export function forwardersOf({ allow_hosts }: Sandbox, token = ''): string[] {
  return allow_hosts.map(parseHost).flatMap((host) => {
    if (!host?.port || !/^(?:localhost|127\.0\.0\.1)$/.test(host.name)) return []
    const { name, port } = host
    const listening = `:${port.toString(16).padStart(4, '0')} 00000000:0000 0A`
    return `(
      socat TCP4-LISTEN:${port},bind=127.0.0.1,fork,backlog=128 \\
        PROXY:127.0.0.1:${name}:${port},proxyport=${PROXY_PORT},proxyauth=srt:${token} &
      until grep -qi '${listening}' /proc/net/tcp || ! kill -0 $!; do sleep 0.01; done
    ) </dev/null >/dev/null 2>&1 3>&-`
  })
}

/**
 * The library starts a command through several shells, some of them before it is confined. Its
 * words and variables therefore travel in variables that mean nothing to those, and are unpacked by
 * the last one, which first says on descriptor 3 that the sandbox stands.
 */
export function packed(
  words: string[],
  env: Environment,
  first: string[],
): { script: string; env: Environment } {
  const entries = Object.entries(env).filter(([, value]) => value !== undefined)
  const settings = entries.filter(([name]) => SHELL_NAME.test(name)).map((it) => it.join('='))
  const carried = [...settings, ...words]
  const names = carried.map((_, at) => CARRIER + at)
  const script = [
    `set -- ${names.map((name) => `"$${name}"`).join(' ')}`,
    `unset \${!${CARRIER}@}`,
    ...first,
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
