// What this data folder remembers of the inputs that exports have asked for.
import { hash } from 'node:crypto'
import { z } from 'zod'
import type { Target } from '../../../../../shared/contract/target.ts'
import { originOf, rewriteFields } from '../../../../../shared/targets/fields.ts'
import { REFERENCE } from '../../../../../shared/targets/placeholders.ts'
import type { SettingsStore } from '../../../base/settings.ts'
import type { Sources } from '../../../tenant/sources/sources.ts'
import { bindingOf } from '../../../upstream/targets/secret-places.ts'
import { inputsIn, shortDigest } from './inputs.ts'

function destinationOf(target: Target): string {
  return target.type === 'http' ? originOf(target.url) : bindingOf(target, '')
}

function useOf(target: Target): string {
  return hash('sha256', destinationOf(target))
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

/**
 * The origin or command that each input's variable has served, for one import or apply. The
 * variable may be set for that one where the engine next starts, whether or not it is set here.
 */
export class InputUses {
  readonly #settings: SettingsStore
  /** Those that Connections read now. Not all of them came from an export. */
  readonly #present = new Map<string, string>()
  readonly #bySource = new Map<string, string[]>()

  constructor({ settings, sources }: { settings: SettingsStore; sources: Sources }) {
    this.#settings = settings
    for (const { id, target } of sources.live()) {
      if (!target) continue
      const variables = inputsIn(target)
      this.#bySource.set(id, variables)
      for (const variable of variables) this.#present.set(variable, useOf(target))
    }
  }

  #of(variable: string): unknown {
    return this.#settings.read(`use of ${variable}`) ?? this.#present.get(variable)
  }

  /**
   * Gives `target`, which is what has become of the file's `wanted`, another name for each variable
   * that has served another server. `own` is a stored target of this same server.
   */
  withoutOthers(wanted: Target, target: Target, own?: Target): Target {
    const use = useOf(wanted)
    const kept = inputsIn(own)
    const taken = inputsIn(wanted).filter(
      (it) => !kept.includes(it) && (this.#of(it) ?? use) !== use,
    )
    if (taken.length === 0) return target
    const suffix = shortDigest(destinationOf(wanted))
    return rewriteFields(target, (text) =>
      text.replaceAll(REFERENCE, (whole, name: string) =>
        taken.includes(name) ? whole.replace(name, `${name}_${suffix}`) : whole,
      ),
    )
  }

  /** `wanted` is the file's target, and `saved` what became of it here. */
  note(sourceId: string, wanted: Target, saved: Target): void {
    const settings = this.#settings
    const asked = inputsIn(wanted)
    if (String(askedOf(settings, sourceId)) !== String(asked))
      settings.write(`inputs of ${sourceId}`, asked)
    for (const variable of this.#bySource.get(sourceId) ?? []) {
      settings.write(`use of ${variable}`, this.#of(variable))
    }
    for (const variable of inputsIn(saved)) settings.write(`use of ${variable}`, useOf(wanted))
  }
}
