// What this data folder remembers of the inputs that exports have asked for.
import { hash } from 'node:crypto'
import { z } from 'zod'
import type { Target } from '../../../../../shared/contract/target.ts'
import { originOf, rewriteFields } from '../../../../../shared/targets/fields.ts'
import { REFERENCE } from '../../../../../shared/targets/placeholders.ts'
import type { SettingsStore } from '../../../base/settings.ts'
import { bindingOf } from '../../../upstream/targets/secret-places.ts'
import type { VariablesDeps } from '../pairing/unset-variables.ts'
import { inputsIn, shortDigest } from './inputs.ts'

interface AskedDeps extends VariablesDeps {
  settings: SettingsStore
}

function destinationOf(target: Target): string {
  return target.type === 'http' ? originOf(target.url) : bindingOf(target, '')
}

export async function isSet({ env, shellEnv }: VariablesDeps, variable: string): Promise<boolean> {
  return Boolean(env[variable] || (await shellEnv())[variable])
}

/**
 * The inputs of the last export that the Connection was saved from. An answer may be so harmless
 * that it is stored as plain text, and only this tells it from a plain value of an earlier file.
 */
export function askedOf(settings: SettingsStore, sourceId: string): string[] {
  return z
    .array(z.string())
    .catch([])
    .parse(settings.read(`inputs of ${sourceId}`))
}

/** `wanted` is the file's target, and `saved` what became of it here. */
export function noteAsked(
  settings: SettingsStore,
  sourceId: string,
  wanted: Target,
  saved: Target,
): void {
  const asked = inputsIn(wanted)
  if (String(askedOf(settings, sourceId)) !== String(asked))
    settings.write(`inputs of ${sourceId}`, asked)
  for (const variable of inputsIn(saved).filter((it) => asked.includes(it))) {
    settings.write(`use of ${variable}`, hash('sha256', destinationOf(wanted)))
  }
}

/**
 * A variable that is set for an input was set for the origin or command that it has served. Any
 * other looks for its value under another name.
 */
export async function withoutOthersInputs(
  deps: AskedDeps,
  wanted: Target,
  answered = wanted,
): Promise<Target> {
  const destination = destinationOf(wanted)
  const taken = new Set<string>()
  for (const variable of inputsIn(wanted)) {
    const use = deps.settings.read(`use of ${variable}`)
    const isOthers = use !== undefined && use !== hash('sha256', destination)
    if (isOthers && (await isSet(deps, variable))) taken.add(variable)
  }
  if (taken.size === 0) return answered
  return rewriteFields(answered, (text) =>
    text.replaceAll(REFERENCE, (whole, name: string) =>
      taken.has(name) ? whole.replace(name, `${name}_${shortDigest(destination)}`) : whole,
    ),
  )
}
