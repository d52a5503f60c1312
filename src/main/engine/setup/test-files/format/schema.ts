import { z } from 'zod'
import { REVISIONS } from '../../../../../mcp/eras.ts'
import { CONTRACT_NAMES, OUTCOMES, REASONS } from '../../../../../shared/domain.ts'
import { LIMITS } from '../../../../../shared/limits.ts'
import { listed } from '../../../../../shared/text.ts'
import { SECOND } from '../../../../../shared/time.ts'

const SAVED_NAME = /^[A-Za-z_][\w-]*$/

/** The reader gives a number or a boolean that stands here as it was typed. */
const text = z.string().meta({ type: ['string', 'number', 'boolean'] })
const filled = text.min(1, 'cannot be empty')
const members = z.record(z.string(), z.unknown())

/** A mapping that refuses other keys, and names its own when it does. */
function mapping<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const known = `The keys here are ${listed(Object.keys(shape))}.`
  return z.strictObject(shape, {
    error: ({ code }) => (code === 'unrecognized_keys' ? known : undefined),
  })
}

/** Exactly one of `kinds` is given, and none of the keys that belong only to another. */
function oneKind<Schema extends z.ZodObject>(
  schema: Schema,
  kinds: Record<string, string[]>,
): Schema {
  const names = Object.keys(kinds)
  return schema
    .superRefine((value: Record<string, unknown>, context) => {
      const [kind, second] = names.filter((name) => value[name] !== undefined)
      if (kind === undefined || second !== undefined) {
        context.addIssue({ code: 'custom', message: `needs exactly one of ${listed(names)}` })
        return
      }
      for (const key of new Set(Object.values(kinds).flat())) {
        if (value[key] === undefined || kinds[kind]?.includes(key)) continue
        context.addIssue({ code: 'custom', path: [key], message: `cannot be used with ${kind}` })
      }
    })
    .meta({ oneOf: names.map((name) => ({ required: [name] })) })
}

const server = oneKind(
  mapping({
    command: filled.optional().describe('The program that starts the server.'),
    args: z.array(text).optional(),
    env: z.record(z.string(), text).optional(),
    cwd: filled.optional().describe('The folder to run in, from this file’s folder.'),
    fixtures: filled.optional().describe('A folder whose files each test finds in ${tmp}.'),
    sandbox: mapping({
      allow_read: z.array(filled).optional(),
      allow_write: z.array(filled).optional(),
      allow_hosts: z.array(filled).optional(),
    })
      .optional()
      .describe('Confines the command to these grants. Paths start at this file’s folder.'),
    url: filled.optional().describe('The server’s Streamable HTTP address.'),
    headers: z.record(z.string(), text).optional(),
    oauth: mapping({ client_id: filled, client_secret: filled, scope: filled.optional() })
      .optional()
      .describe('Signs in with OAuth’s client credentials.'),
    ca_file: filled.optional().describe('A certificate authority to trust too (PEM).'),
    allow_private_network: z.boolean().optional(),
    example: z.literal(true).optional().describe('The example server that Toolwatch comes with.'),
    contract: z.enum(CONTRACT_NAMES).optional().describe('extended unless set.'),
    revision: z.enum(REVISIONS).optional().describe('The revision of MCP. It never falls back.'),
    timeout: z
      .number()
      .positive()
      .max(LIMITS.callTotalMs / SECOND)
      .optional()
      .describe('How many seconds a step may go without progress. 60 unless set.'),
  }),
  {
    command: ['args', 'env', 'cwd', 'fixtures', 'sandbox'],
    url: ['headers', 'oauth', 'ca_file', 'allow_private_network'],
    example: [],
  },
)

const pointer = z.string().regex(/^\//, 'must be a JSON pointer, such as /structuredContent/id')

function isRegExp(source: string): boolean {
  try {
    return new RegExp(source) instanceof RegExp
  } catch {
    return false
  }
}

const saving = z.union([
  pointer,
  mapping({
    from: pointer,
    match: z
      .string()
      .refine(isRegExp, 'is not a valid regular expression')
      .optional()
      .describe('A regular expression. Its first group is saved, or else all that it matches.'),
    as: z.enum(['string', 'number']).optional(),
  }),
])

const expectation = mapping({
  outcome: z.enum(OUTCOMES).optional().describe('succeeded unless set.'),
  reason: z.enum(REASONS).optional(),
  text: z
    .union([filled, z.array(filled).min(1, 'cannot be empty')])
    .optional()
    .describe('Contained in the text blocks, or in the error. ${*} stands for anything.'),
  whole_text: text.optional().describe('All of the text. ${*} stands for anything.'),
  json: z.unknown().optional().describe('Like result, for the first text block that is JSON.'),
  result: members.optional().describe('The result has these members, and any others.'),
})

const step = oneKind(
  mapping({
    call: filled.optional().describe('The native name of a Tool.'),
    read: filled.optional().describe('The URI of a resource.'),
    prompt: filled.optional().describe('The name of a prompt.'),
    args: members.optional(),
    answers: z
      .array(members)
      .optional()
      .describe('The protocol’s results for the server’s questions, in order.'),
    save: z
      .record(z.string().regex(SAVED_NAME), saving)
      .optional()
      .describe('Names for parts of the result, which later steps use as ${name}.'),
    expect: expectation.optional(),
  }),
  { call: ['args'], read: [], prompt: ['args'] },
)

const test = mapping({
  name: filled,
  server: server.optional().describe('In place of the file’s server, for this test.'),
  steps: z.array(step).min(1, 'cannot be empty'),
})

export const testFileSchema = mapping({
  server: server.optional().describe('A TARGET on the command line overrides it.'),
  tests: z.array(test).min(1, 'cannot be empty'),
}).meta({ title: 'Toolwatch test file' })

export type ServerEntry = z.output<typeof server>
export type Saving = z.output<typeof saving>
export type Expectation = z.output<typeof expectation>
export type Step = z.output<typeof step>
export type Test = z.output<typeof test>
export type TestFileContent = z.output<typeof testFileSchema>

/** The places of `text` above, as JSON pointers. */
export const TEXT_PLACE =
  /^(?:\/tests\/\d+)?\/server\/(?!timeout$|example$|allow_private_network$)|^\/tests\/\d+\/(?:name|steps\/\d+\/(?:call|read|prompt|expect\/(?:whole_text|text(?:\/\d+)?)))$/

/** For editors. Draft 7 is the one that all of them read. */
export function testFileJsonSchema(): object {
  return z.toJSONSchema(testFileSchema, { target: 'draft-7', io: 'input' })
}
