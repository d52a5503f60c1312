import type { Target } from '../../../../../shared/contract/target.ts'
import { isWindowVariable, referencesIn } from '../../../../../shared/targets/placeholders.ts'
import type { Environment } from '../../../upstream/types.ts'
import { standsForMissing } from '../read/server.ts'

/** Where the engine looks for a variable when no client gives it one. */
export interface VariablesDeps {
  env: Environment
  shellEnv: () => Promise<Environment>
}

/** The variables that a target cannot do without. */
export function variablesIn(target: Target | null | undefined): string[] {
  const references = referencesIn(target)
  const needed = references.filter(([, , fallback]) => fallback === undefined)
  return [...new Set(needed.map(([, name = '']) => name))]
}

/** Those of the user's variables that neither the engine nor the login shell has. */
export async function unsetVariables(
  deps: VariablesDeps,
  target: Target | null | undefined,
): Promise<string[]> {
  const absent = variablesIn(target).filter(
    (name) => !standsForMissing(name) && !isWindowVariable(name) && deps.env[name] === undefined,
  )
  const shell = absent.length > 0 ? await deps.shellEnv() : {}
  return absent.filter((name) => shell[name] === undefined)
}
