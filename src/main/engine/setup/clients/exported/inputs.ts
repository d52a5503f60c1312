import { hash } from 'node:crypto'
import type { ExportedConnection } from '../../../../../shared/contract/backup.ts'
import type { Target } from '../../../../../shared/contract/target.ts'
import { rewriteFields } from '../../../../../shared/targets/fields.ts'
import {
  isWindowVariable,
  PLACEHOLDER,
  placeholderOf,
  REFERENCE,
  referencesIn,
} from '../../../../../shared/targets/placeholders.ts'
import { folded } from '../../../tenant/names.ts'
import { secretPlaces } from '../../../upstream/targets/secret-places.ts'
import { variablesIn } from '../pairing/unset-variables.ts'
import { type MissingValue, standsForMissing, variableForMissing } from '../read/server.ts'
import type { UserHome } from './home.ts'

/** A stored secret by its name, or a reference by its variable and default. */
const SECRET_OR_REFERENCE = new RegExp(`${PLACEHOLDER.source}|${REFERENCE.source}`, 'g')

/** Ends the variable of a value that is only doubtful, so that a folder which lacks it still knows. */
const DOUBTFUL = '__VALUE'

/** Whether the variable stands for a value that each user gives for themselves. */
export function isInput(variable: string): boolean {
  return standsForMissing(variable) && !isWindowVariable(variable)
}

/** The inputs that a target, or a part of one, refers to. */
export function inputsIn(value: unknown): string[] {
  return referencesIn(value)
    .map(([, variable = '']) => variable)
    .filter(isInput)
}

export function shortDigest(text: string): string {
  return hash('sha256', text).slice(0, 6).toUpperCase()
}

function labelOf(place: string, connection: string): string {
  return `${place} of ${connection}`
}

/** No two names give one start, so that no answer can reach another Connection. */
function variableFor(connection: string, place: string): string {
  const name = folded(connection)
  const isPlain = /^[a-z\d]+$/.test(name)
  const words = `${name} ${isPlain ? '' : shortDigest(name)} ${place}`.match(/[a-z\d]+/gi) ?? []
  const variable = variableForMissing(words.join(' '))
  return isInput(variable)
    ? variable
    : variableForMissing(`of ${shortDigest(name)} ${words.join(' ')}`)
}

/**
 * Puts a variable in the place of each stored secret, and of each value that is still to be given.
 * It is named after the Connection and the place alone, so it is the same in every data folder.
 * `isDoubtful` is asked with a secret's name or a variable.
 */
export function withInputs(
  connection: string,
  target: Target,
  isDoubtful: (name: string) => boolean,
): Pick<ExportedConnection, 'target' | 'inputs'> {
  const found = new Map<string, { doubtful: boolean; fallback: string }>()
  const numbered = rewriteFields(target, (text) =>
    text.replaceAll(
      SECRET_OR_REFERENCE,
      (whole, secret?: string, variable = '', fallback?: string) => {
        if (!secret && !isInput(variable)) return whole
        const name = `secret-${found.size + 1}`
        found.set(name, {
          doubtful: variable.includes(DOUBTFUL) || isDoubtful(secret ?? variable),
          fallback: fallback === undefined ? '' : `:-${fallback}`,
        })
        return placeholderOf(name)
      },
    ),
  )
  const places = secretPlaces(numbered)
  const inputs: ExportedConnection['inputs'] = []
  const taken = new Set<string>()
  const named = rewriteFields(numbered, (text) =>
    text.replaceAll(PLACEHOLDER, (_, name: string) => {
      const { doubtful, fallback } = found.get(name) ?? {}
      const place = places.get(name) ?? ''
      const first = variableFor(connection, place)
      let free = first
      for (let number = 2; taken.has(free); number++) free = `${first}_${number}`
      taken.add(free)
      const variable = doubtful ? free + DOUBTFUL : free
      inputs.push({ variable, label: labelOf(place, connection), ...(doubtful && { doubtful }) })
      return `\${env:${variable}${fallback}}`
    }),
  )
  return { target: named, inputs }
}

/**
 * The target of a file's Connection. Its inputs are named anew, since an entry that was copied by
 * hand has those of its original.
 */
export function wantedBy(entry: ExportedConnection, home: UserHome): Target {
  const doubtful = entry.inputs.flatMap((it) => (it.doubtful ? [it.variable] : []))
  const target = home.settled(entry.target, entry.follow_client ?? false)
  return withInputs(entry.name, target, (name) => doubtful.includes(name)).target
}

/** Where each value that is still to be given stands, by its variable. */
export function inputPlaces(target: Target): Map<string, string> {
  const variables = variablesIn(target).filter(isInput)
  const numbered = rewriteFields(target, (text) =>
    text
      .replaceAll(PLACEHOLDER, 'stored')
      .replaceAll(REFERENCE, (whole, name: string) =>
        variables.includes(name) ? placeholderOf(`secret-${variables.indexOf(name)}`) : whole,
      ),
  )
  const places = secretPlaces(numbered)
  return new Map(variables.map((variable, at) => [variable, places.get(`secret-${at}`) ?? 'value']))
}

/** What to ask for a target's inputs. `described` is what the file says, which may be under other names. */
export function valuesToAsk(
  connection: string,
  target: Target,
  described: readonly MissingValue[],
): MissingValue[] {
  const asked = [...inputPlaces(target)].map(
    ([variable, place]) =>
      described.find((it) => it.variable === variable) ?? {
        variable,
        label: labelOf(place, connection),
        secret: !variable.includes(DOUBTFUL),
      },
  )
  return [...asked, ...described.filter(({ variable }) => isWindowVariable(variable))]
}
