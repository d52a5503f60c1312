import { memberText, onOneLine, parseObject } from '../../../../mcp/json.ts'
import type { Output } from '../../../../shared/contract/index.ts'
import type { CallDetail } from '../../../../shared/contract/tasks.ts'
import { MASK } from '../../../../shared/payload.ts'
import { calledName } from '../../../../shared/words/calls.ts'

const CONTROLS = /[\p{Cc}\p{Bidi_Control}]/gu

/** One word for a POSIX shell, or on Windows for PowerShell. Nothing in single quotes is expanded. */
export function shellWord(word: string, platform: string): string {
  if (/^[\w./:-]+$/.test(word)) return word
  return platform === 'win32'
    ? `'${word.replaceAll(/['‘’‚‛]/g, '$&$&')}'`
    : `'${word.replaceAll("'", String.raw`'\''`)}'`
}

/** The same value on one line, with nothing that a terminal would obey. */
function pastable(json: string): string {
  return onOneLine(json)
    .replaceAll('\t', ' ')
    .replaceAll(CONTROLS, (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, '0')}`)
}

function subjectOf(call: CallDetail): { verb: string; name: string; json: string | undefined } {
  const paramsJson = call.arguments_json ?? ''
  const params = parseObject(paramsJson)
  const name = calledName(call)
  if (call.kind === 'tool') return { verb: 'call', name, json: params && paramsJson }
  // The combined endpoint renames a prompt, and the parameters hold the server's own name.
  const native = params?.name ?? params?.uri
  const named = typeof native === 'string' ? native : name
  if (call.kind === 'resource') return { verb: 'read', name: named, json: '{}' }
  return {
    verb: 'prompt',
    name: named,
    json: params && (memberText(paramsJson, 'arguments') ?? '{}'),
  }
}

/** The `toolwatch` command that makes a Call or read again, with the answers that it was given. */
export function commandOf(call: CallDetail, platform: string): Output<'traffic.command'> {
  const { verb, name, json } = subjectOf(call)
  const words = ['toolwatch', verb, name.replaceAll(CONTROLS, '')]
  if (call.source_name !== null) words.push('--source', call.source_name)
  if (json !== undefined && json !== '{}') words.push('--args', pastable(json))
  for (const { answer_json: answer } of call.rounds) {
    const result = parseObject(answer ?? '')
    // Answers are used in order, so none can be left out.
    if (!answer || !result || 'error' in result) break
    words.push('--answer', pastable(answer))
  }
  const command = words.map((word) => shellWord(word, platform)).join(' ')
  const caveats = [
    (name.startsWith('-') || name.search(CONTROLS) !== -1) &&
      'This name cannot be given on a command line. Use the Playground.',
    json === undefined && 'The arguments were not retained whole. Add them with --args.',
    command.includes(MASK) && `A secret is masked in it. Replace ${MASK} before you run it.`,
  ]
  return { command, caveat: caveats.filter(Boolean).join(' ') || null }
}
