import { parse as parseJsonc, printParseErrorCode, type ParseError } from 'jsonc-parser'
import { parse as parseToml, TomlError } from 'smol-toml'
import {
  isJsonObject,
  nestsDeeperThan,
  parseObject,
  type JsonObject,
} from '../../../../../mcp/json.ts'
import { ToolwatchError } from '../../../../../shared/errors.ts'
import { LIMITS } from '../../../../../shared/limits.ts'

export type Format = 'json' | 'toml'

export function formatOf(path: string): Format {
  return path.toLowerCase().endsWith('.toml') ? 'toml' : 'json'
}

/** Names the place and never quotes it: the line may hold a secret. */
function unreadable(line: number, column: number, cause: string): ToolwatchError {
  return new ToolwatchError('invalid_input', `Line ${line}, column ${column}: ${cause}.`)
}

function readJson(text: string): unknown {
  if (nestsDeeperThan(text, LIMITS.messageLevels)) {
    throw new ToolwatchError('invalid_input', `It is nested over ${LIMITS.messageLevels} levels.`)
  }
  // Most files are plain JSON, and some hold megabytes, which this reads many times faster.
  const plain = parseObject(text)
  if (plain) return plain
  const errors: ParseError[] = []
  const value: unknown = parseJsonc(text, errors, {
    allowTrailingComma: true,
    allowEmptyContent: true,
  })
  const [first] = errors
  if (!first) return value ?? {}
  const lines = text.slice(0, first.offset).split(/\r\n?|\n/)
  const cause = printParseErrorCode(first.error).replaceAll(/\B[A-Z]/g, ' $&')
  throw unreadable(lines.length, (lines.at(-1)?.length ?? 0) + 1, cause.toLowerCase())
}

function readToml(text: string): unknown {
  try {
    return parseToml(text, { integersAsBigInt: 'asNeeded' })
  } catch (error) {
    if (!(error instanceof TomlError)) throw error
    const [headline = ''] = error.message.split('\n')
    throw unreadable(error.line, error.column, headline.replace('Invalid TOML document: ', ''))
  }
}

/** JSON may have comments and trailing commas. An empty text is an empty config. */
export function parseConfig(text: string, format: Format): JsonObject {
  if (text.trimStart().startsWith('```')) {
    throw new ToolwatchError(
      'invalid_input',
      'It is inside a Markdown code fence. Delete the ``` lines.',
    )
  }
  const value = format === 'toml' ? readToml(text) : readJson(text)
  if (isJsonObject(value)) return value
  throw new ToolwatchError('invalid_input', 'It holds no settings: an object was expected.')
}

export function valueAt(config: unknown, path: string[]): unknown {
  return path.reduce((value, key) => (isJsonObject(value) ? value[key] : undefined), config)
}
