import { z } from 'zod'
import { isJsonObject, type JsonObject } from '../../../../../mcp/json.ts'
import {
  exportedConnection,
  exportedSettings,
  type ExportedConnection,
} from '../../../../../shared/contract/backup.ts'
import type { SourceOptions } from '../../../../../shared/contract/sources.ts'
import { secretNamesIn } from '../../../../../shared/targets/placeholders.ts'
import { shortened } from '../../../../../shared/text.ts'
import { definedOnly } from '../../../base/settings.ts'
import { defaultOptions } from '../../../tenant/sources/source.ts'
import { fromHome } from '../read/stdio-entry.ts'
import type { UserHome } from './home.ts'

export type Place = (string | number)[]

/** Something wrong with an export, and where it stands. */
export interface Fault {
  place: Place
  message: string
}

type Read<Data> = { data: Data; faults?: undefined } | { data?: undefined; faults: Fault[] }

/** Each Connection is read by itself, so that one which is wrong need not stop an import. */
const outline = exportedSettings.extend({ connections: z.array(z.unknown()) })
export type Outline = z.output<typeof outline>

/** The fields that a schema has dropped. A misspelt one must not quietly count for nothing. */
function droppedFields(given: unknown, parsed: unknown, place: Place): Fault[] {
  if (given === parsed) return []
  if (Array.isArray(given) && Array.isArray(parsed)) {
    return given.flatMap((item, at) => droppedFields(item, parsed[at], [...place, at]))
  }
  if (!isJsonObject(given) || !isJsonObject(parsed)) return []
  return Object.keys(given).flatMap((key) =>
    Object.hasOwn(parsed, key)
      ? droppedFields(given[key], parsed[key], [...place, key])
      : [{ place: [...place, key], message: 'There is no such field' }],
  )
}

function readPart<Data>(schema: z.ZodType<Data>, given: unknown): Read<Data> {
  const result = schema.safeParse(given, {
    error: ({ input }) => (input === undefined ? 'It is missing' : undefined),
  })
  if (!result.success) {
    const faults = result.error.issues.map(({ path, message }) => ({
      place: path.filter((key) => typeof key !== 'symbol'),
      message: message.replace(/^Invalid (?:input|option): e/, 'E'),
    }))
    return { faults }
  }
  const faults = droppedFields(given, result.data, [])
  return faults.length > 0 ? { faults } : { data: result.data }
}

export function isExport(config: JsonObject | undefined): config is JsonObject {
  return config !== undefined && 'toolwatch_export' in config
}

/** All of an export but its Connections, with this user's home folder in its paths. */
export function readOutline(config: JsonObject, home: UserHome): Read<Outline> {
  const { data, faults } = readPart(outline, config)
  if (!data) {
    const version = faults.filter(({ place }) => place[0] === 'toolwatch_export')
    return { faults: version.length > 0 ? version : faults }
  }
  return { data: { ...data, ...(data.rules && { rules: home.local(data.rules) }) } }
}

export function readConnection(
  given: unknown,
  format: Outline['toolwatch_export'],
  home: UserHome,
): Read<ExportedConnection> {
  const { data, faults } = readPart(exportedConnection, given)
  if (!data) return { faults }
  if (data.target.secret_values || secretNamesIn(data.target).length > 0) {
    const message = 'A file cannot hold or name a stored secret. Write ${env:NAME} in its place'
    return { faults: [{ place: ['target'], message }] }
  }
  // Before `share` existed, an export had 60 s where no timeout was set.
  const isUnset = format === 1 && data.share === undefined && data.timeout_seconds === 60
  const target = home.local(data.target)
  // People write `~`, which could mean nothing else in these two.
  if (target.type === 'stdio') target.cwd &&= fromHome(target.cwd, home.path)
  else target.ca_file &&= fromHome(target.ca_file, home.path)
  return { data: { ...data, target, ...(isUnset && { timeout_seconds: null }) } }
}

/** What a file leaves out has its default. */
export function optionsOf(connection: ExportedConnection): SourceOptions {
  const { name, target, inputs, awaiting_review, approved, approved_items, ...given } = connection
  return { ...defaultOptions(target), ...definedOnly(given) }
}

/** The options that are not the same in both, in the order of `wanted`. */
export function differingOptions(
  now: SourceOptions,
  wanted: SourceOptions,
): (keyof SourceOptions)[] {
  const keys = Object.keys({ ...wanted, revision: null }) as (keyof SourceOptions)[]
  return keys.filter((key) => (now[key] ?? null) !== (wanted[key] ?? null))
}

/** `connections[2].target.url: It is missing.` */
export function faultSentence({ place, message }: Fault): string {
  const path = place.map((key) => (typeof key === 'number' ? `[${key}]` : `.${shortened(key, 60)}`))
  const sentence = message.endsWith('.') ? message : `${message}.`
  return place.length > 0 ? `${path.join('').replace(/^\./, '')}: ${sentence}` : sentence
}
