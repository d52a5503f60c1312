import type { Target } from '../../../../../shared/contract/target.ts'
import { referencesIn } from '../../../../../shared/targets/placeholders.ts'
import { loginShellOf } from '../../../upstream/login-shell.ts'
import { machineVariables } from '../../../upstream/machine-variables.ts'
import type { Environment } from '../../../upstream/types.ts'

/**
 * Finds a target's variables that this engine has only from the terminal where it was started. The
 * next engine, which a bridge or the dock starts, will lack them. The engine's own login shell
 * cannot tell, since it has inherited them.
 */
export function terminalVariables(env: Environment): (target: Target | null) => Promise<string[]> {
  const lasting = machineVariables(env)
  const freshShell = loginShellOf(lasting)
  return async (target) => {
    const names = new Set(referencesIn(target).map(([, name = '']) => name))
    const inherited = [...names].filter((name) => env[name] && !lasting[name])
    const shell = inherited.length > 0 ? await freshShell() : {}
    return inherited.filter((name) => !shell[name])
  }
}
