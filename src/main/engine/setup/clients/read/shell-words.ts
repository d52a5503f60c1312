import { parse } from 'shell-quote'
import { messageOf, ToolwatchError } from '../../../../../shared/errors.ts'

const QUOTED = /\\.|'[^']*'|"(?:\\.|[^"\\])*"/gs
const WINDOWS_PATH = /(^|[\s"'=])([A-Za-z]:|\.{1,2})\\/

function refuse(cause: string): never {
  throw new ToolwatchError('invalid_input', cause)
}

function split(line: string, escape: string): ReturnType<typeof parse> {
  try {
    return parse(line, (name) => (name === '' ? '$' : `\${env:${name}}`), { escape })
  } catch (error) {
    return refuse(`The command line cannot be read: ${messageOf(error).split(':')[0]}.`)
  }
}

/** The words that a shell would pass on. Variables become references; nothing is run. */
export function shellWords(line: string): string[] {
  const windows = WINDOWS_PATH.test(line)
  const unquoted = (windows ? line.replaceAll('\\', '/') : line).replaceAll(QUOTED, '')
  if (/['"]/.test(unquoted)) refuse('The command line has a quote that is never closed.')
  if (/\$\(|`\S/.test(line)) refuse('A command is started without a shell, so $(…) cannot be used.')
  return split(line.replaceAll('\r\n', '\n'), windows ? '`' : '\\').flatMap((word) => {
    if (typeof word === 'string') return [word]
    if (!('op' in word)) return []
    if (word.op === 'glob') return [word.pattern]
    return refuse(
      `A command is started without a shell, so "${word.op}" cannot be used. Put it in quotes if it is part of an argument.`,
    )
  })
}
