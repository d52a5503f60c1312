import { isJsonObject, memberText, nestsDeeperThan } from '../../mcp/json.ts'
import { messageOf } from '../../shared/errors.ts'
import { LIMITS } from '../../shared/limits.ts'
import { wrongUsage } from '../argv.ts'
import { readStdin } from '../ask.ts'
import type { TryingFlags } from './options.ts'

/** One of these is in each kind of answer. The rest is the server’s to judge. */
const ANSWER_MEMBERS = ['action', 'role', 'model', 'roots']

/** The text itself goes to the server, so that every digit is kept. */
function objectText(flag: string, given: string, example: string): string {
  const text = given.trim()
  if (nestsDeeperThan(text, LIMITS.messageLevels)) {
    wrongUsage(`${flag} nests over ${LIMITS.messageLevels} levels.`)
  }
  let parsed: unknown
  try {
    parsed = JSON.parse(text)
  } catch (error) {
    wrongUsage(`${flag} is not JSON: ${messageOf(error)}`)
  }
  return isJsonObject(parsed)
    ? text
    : wrongUsage(`${flag} takes a JSON object, such as ${example}.`)
}

export async function argumentsText(flags: TryingFlags): Promise<string> {
  const { args = '{}', bearerStdin, apiKeyStdin } = flags
  if (args === '-' && (bearerStdin ?? apiKeyStdin)) {
    wrongUsage('The arguments and the credential cannot both come from stdin.')
  }
  return objectText('--args', args === '-' ? await readStdin('the arguments') : args, '{"id":7}')
}

export function answerTexts({ answer = [] }: TryingFlags): string[] {
  return answer.map((given) => {
    const text = objectText('--answer', given, '{"action":"decline"}')
    if (ANSWER_MEMBERS.some((name) => memberText(text, name) !== undefined)) return text
    return wrongUsage(
      '--answer takes the protocol’s whole result: {"action":"accept","content":{…}} for a form, {"role","model","content"} for a model’s reply, or {"roots":[…]}.',
    )
  })
}
