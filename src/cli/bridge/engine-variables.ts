import { homedir, userInfo } from 'node:os'
import { delimiter, isAbsolute, relative, sep } from 'node:path'
import { DESKTOP_VARIABLES, recallDesktop } from '../../main/server/desktop-session.ts'

/** What describes the user and the machine, rather than one window or project. */
const OF_THE_MACHINE = new RegExp(
  `^(?:${[
    'HOME|USER|LOGNAME|SHELL|TERM|TZ|TMPDIR|TMP|TEMP|LANG|LANGUAGE|LC_\\w+|XDG_\\w+',
    ...DESKTOP_VARIABLES,
    '(?:HTTPS?|NO)_PROXY|NODE_EXTRA_CA_CERTS|NODE_USE_SYSTEM_CA|SSL_CERT_(?:FILE|DIR)',
    'TOOLWATCH_PORT|OTEL_EXPORTER_OTLP_\\w+|NODE_COMPILE_CACHE|NIX_LD\\w*',
    'APPDATA|LOCALAPPDATA|COMSPEC|HOMEDRIVE|HOMEPATH|PATHEXT|PROCESSOR_\\w+|PROGRAM.+',
    'SYSTEMDRIVE|SYSTEMROOT|USERDOMAIN|USERNAME|USERPROFILE|WINDIR',
  ].join('|')})$`,
  'i',
)

function isWithin(path: string, folder: string): boolean {
  const way = relative(folder, path)
  return !isAbsolute(way) && way.split(sep)[0] !== '..'
}

/** `PATH` without what a project adds to it: its own folders, and its Python environment. */
function commonPath(path: string, env: NodeJS.ProcessEnv, folder: string): string {
  const home = env.HOME ?? homedir()
  const conda = env.CONDA_DEFAULT_ENV === 'base' ? undefined : env.CONDA_PREFIX
  // Some clients start their servers in the home folder or at the root, which are no projects.
  const projects = [folder, env.VIRTUAL_ENV, conda].flatMap((place) =>
    place && !isWithin(home, place) ? [place] : [],
  )
  return path
    .split(delimiter)
    .filter((entry) => isAbsolute(entry) && !projects.some((place) => isWithin(entry, place)))
    .join(delimiter)
}

/** For a client that passes on next to nothing. The engine asks that shell for the user's variables. */
function accountVariables(): NodeJS.ProcessEnv {
  try {
    const { username, shell } = userInfo()
    return shell ? { USER: username, LOGNAME: username, SHELL: shell } : {}
  } catch {
    // A container may run as a user that has no account.
    return {}
  }
}

/**
 * The variables for an engine that a bridge starts. That engine serves every client, so it gets
 * none that may be true of this client's window alone. `folder` is where the bridge was started.
 */
export function engineVariables(
  home: string,
  env: NodeJS.ProcessEnv,
  folder: string,
): NodeJS.ProcessEnv {
  const given = Object.entries(env).flatMap(([name, value = '']) => {
    if (name.toUpperCase() === 'PATH') return [[name, commonPath(value, env, folder)] as const]
    return OF_THE_MACHINE.test(name) ? [[name, value] as const] : []
  })
  const desktop = env.DBUS_SESSION_BUS_ADDRESS ? {} : recallDesktop(home)
  return { ...accountVariables(), ...desktop, ...Object.fromEntries(given) }
}
