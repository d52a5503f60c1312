import { z } from 'zod'
import { DEFINITION_TYPES } from '../catalog-items.ts'
import { operation, time } from './operation.ts'
import { oneSource } from './sources.ts'

const change = z.object({
  type: z.enum(DEFINITION_TYPES),
  /** A native name, a template's URI, or `instructions`. */
  name: z.string(),
  kind: z.enum(['added', 'removed', 'changed']),
  breaking: z.boolean(),
  /** What differs, a sentence each, the breaking ones first. */
  changes: z.array(z.object({ breaking: z.boolean(), message: z.string() })),
  /** Whether the new definition holds characters that a person would not see. */
  invisible_characters: z.boolean(),
})
export type Change = z.output<typeof change>

const ofTool = { native_tool_name: z.string() }

const awaiting = change.extend({
  definition_hash: z.string(),
  /** False for a definition that only some clients or folders get. */
  in_catalog: z.boolean(),
  /** For such a definition, the live sessions whose server lists it. */
  listed_to: z.array(z.object({ agent_name: z.string(), folder: z.string().nullable() })),
})
export type Awaiting = z.output<typeof awaiting>

export const changeCounts = z.object({
  added: z.int(),
  removed: z.int(),
  changed: z.int(),
  breaking: z.int(),
})
export type ChangeCounts = z.output<typeof changeCounts>

/** `items` are instructions, prompts and templates. The counts are of both. */
const catalogDiff = changeCounts.extend({
  tools: z.array(change.extend(ofTool)),
  items: z.array(change),
})
export type CatalogDiff = z.output<typeof catalogDiff>

const version = z.object({ id: z.int(), at: time, tool_count: z.int(), compatible_count: z.int() })
export type CatalogVersion = z.output<typeof version>

/** Calls of the Source's Tools over a period. */
const reliability = z.object({
  since: time,
  until: time,
  succeeded: z.int(),
  failed: z.int(),
  confirmed_success_rate: z.number().nullable(),
})
export type Reliability = z.output<typeof reliability>

const impact = z.object({
  /** Those that held the Source when the later version arrived, and had a changed Tool on. */
  agents: z.array(z.object({ id: z.string(), name: z.string() })),
  /** Tools of any Source that are in both states, under different model names. */
  renamed: z.array(
    z.object({
      source_id: z.string(),
      source_name: z.string(),
      native_tool_name: z.string(),
      before: z.string(),
      after: z.string(),
    }),
  ),
  before: reliability,
  after: reliability,
})
export type Impact = z.output<typeof impact>

/** Indented, with keys in a fixed order and invisible characters written out. */
const sides = z.object({ before: z.string().nullable(), after: z.string().nullable() })

const named = { type: z.enum(DEFINITION_TYPES).default('tool'), name: z.string() }

/** `to` is the latest version unless given, and `from` the one before `to`. */
const twoVersions = oneSource.extend({ from: z.int().optional(), to: z.int().optional() })

export const historyContract = {
  /** Newest first, each with how it differs from the one before; null for the oldest kept. */
  'history.versions': operation(
    oneSource.extend({ limit: z.int().min(1).default(50) }),
    z.object({
      versions: z.array(version.extend({ changes: changeCounts.nullable() })),
      total: z.int(),
      /** Set when older versions were dropped to keep the Source's history within its limit. */
      dropped_before: time.nullable(),
    }),
  ),
  /** `from` is null when there is no earlier version: everything is then added. */
  'history.diff': operation(
    twoVersions,
    catalogDiff.extend({ from: version.nullable(), to: version }),
  ),
  /** Null when there is no earlier version. */
  'history.impact': operation(twoVersions, z.object({ impact: impact.nullable() })),
  'history.definitions': operation(twoVersions.extend(named), sides),
  /** What awaits review, each against the definition that was last approved. */
  'history.review': operation(
    oneSource,
    z.object({ tools: z.array(awaiting.extend(ofTool)), items: z.array(awaiting) }),
  ),
  /** The approved definition, and the one that awaits review or else has `definition_hash`. */
  'history.reviewDefinitions': operation(
    oneSource.extend({ ...named, definition_hash: z.string().optional() }),
    sides,
  ),
}
