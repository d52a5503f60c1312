import { isJsonObject, type JsonObject, nestsDeeperThan } from '../../../../mcp/json.ts'
import { messageOf, ToolwatchError } from '../../../../shared/errors.ts'
import { LIMITS } from '../../../../shared/limits.ts'

/** Text that the user gave as a JSON object. `what` is plural, as in "The arguments". */
export function readObject(json: string, what: string, example: string): JsonObject {
  const invalid = (problem: string): ToolwatchError =>
    new ToolwatchError('invalid_input', `${what} ${problem}.`)
  if (nestsDeeperThan(json, LIMITS.messageLevels))
    throw invalid(`nest over ${LIMITS.messageLevels} levels`)
  let value: unknown
  try {
    value = JSON.parse(json)
  } catch (error) {
    throw invalid(`are not valid JSON: ${messageOf(error)}`)
  }
  if (!isJsonObject(value)) throw invalid(`must be a JSON object, such as ${example}`)
  return value
}
