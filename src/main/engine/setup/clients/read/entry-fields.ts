import { z } from 'zod'

/** People write ports and flags without quotes. */
const text = z
  .union([z.string(), z.number(), z.bigint(), z.boolean()], 'expected text')
  .transform(String)

/** A null unsets a variable. */
const texts = z
  .record(z.string(), text.nullable(), 'expected names with values')
  .transform((record) =>
    Object.fromEntries(
      Object.entries(record).filter((pair): pair is [string, string] => pair[1] !== null),
    ),
  )

const list = z.array(text, 'expected a list')
const flag = z.union([z.boolean(), z.stringbool()], 'expected true or false')
const amount = z.coerce.number().positive().optional().catch(undefined)
const launch = { args: list.nullish(), env: texts.nullish() }

/** Every field that some client gives a meaning to. No two clients disagree about one. */
export const entryFields = z.object(
  {
    type: z.string().nullish(),
    command: z
      .union([z.string(), z.object({ path: z.string(), ...launch })], 'expected text')
      .nullish(),
    ...launch,
    cwd: z.string().nullish(),
    envFile: z.string().nullish(),
    env_vars: z
      .array(z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)]))
      .nullish(),
    sandboxEnabled: flag.nullish(),

    url: z.string().nullish(),
    serverUrl: z.string().nullish(),
    httpUrl: z.string().nullish(),
    headers: texts.nullish(),
    http_headers: texts.nullish(),
    env_http_headers: texts.nullish(),
    bearer_token_env_var: z.string().nullish(),
    headersHelper: z.unknown().optional(),
    http_headers_helper: z.unknown().optional(),
    oauth: z.unknown().optional(),
    auth: z.unknown().optional(),

    disabled: flag.nullish(),
    enabled: flag.nullish(),
    disabledTools: list.nullish(),
    disabled_tools: list.nullish(),
    excludeTools: list.nullish(),
    enabled_tools: list.nullish(),
    includeTools: list.nullish(),
    timeout: amount,
    tool_timeout_sec: amount,
  },
  'expected an object with a command or a URL',
)
export type EntryFields = z.output<typeof entryFields>

export function toolsOnIn(fields: EntryFields): string[] | undefined {
  return fields.enabled_tools ?? fields.includeTools ?? undefined
}

export function describeIssues(error: z.ZodError): string[] {
  return error.issues.map(({ path, message }) =>
    path.length > 0 ? `"${path.join('.')}": ${message}.` : `The entry is wrong: ${message}.`,
  )
}
