import { homedir, userInfo } from 'node:os'
import { delimiter, isAbsolute, relative, sep } from 'node:path'
import { machineVariables } from '../../main/engine/upstream/machine-variables.ts'
import { recallDesktop } from '../../main/server/desktop-session.ts'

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
  const given = Object.entries(machineVariables(env)).map(([name, value = '']) => [
    name,
    name.toUpperCase() === 'PATH' ? commonPath(value, env, folder) : value,
  ])
  const desktop = env.DBUS_SESSION_BUS_ADDRESS ? {} : recallDesktop(home)
  return { ...accountVariables(), ...desktop, ...Object.fromEntries(given) }
}
