// A value that a user gives for an input may be so harmless that it is stored as plain text. Only
// this record tells it from a plain value of an earlier file, which an input is meant to replace.
import { z } from 'zod'
import type { SettingsStore } from '../../../base/settings.ts'

function keyOf(sourceId: string): string {
  return `inputs of ${sourceId}`
}

/** The variables of the inputs that the Connection had in the last export that it was saved from. */
export function askedOf(settings: SettingsStore, sourceId: string): string[] {
  return z
    .array(z.string())
    .catch([])
    .parse(settings.read(keyOf(sourceId)))
}

export function noteAsked(settings: SettingsStore, sourceId: string, variables: string[]): void {
  if (String(askedOf(settings, sourceId)) !== String(variables))
    settings.write(keyOf(sourceId), variables)
}
