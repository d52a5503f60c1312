import { parse } from 'shell-quote'
import { messageOf, ToolwatchError } from '../../../../../shared/errors.ts'

const QUOTED = /\\.|'[^']*'|"(?:\\.|[^"\\])*"/gs
const WINDOWS_PATH = /(^|[\s"'=])([A-Za-z]:|\.{1,2})\\/
/** A line with its quoted line breaks, and those before an option, which only wrap it. */
const COMMAND = /(?:'[^']*'|"(?:\\.|[^"\\])*"|\n(?=[ \t]*-)|[^\n])+/gs
/** How sh, PowerShell and cmd go on with the next line. */
const CONTINUATION = /(?:\\| [`^])[ \t]*\n/g

function refuse(cause: string): never {
  throw new ToolwatchError('invalid_input', cause)
}

function reference(name: string): string {
  if (/^[A-Za-z_]\w*(:-|$)/.test(name)) return `\${env:${name}}`
  return name.includes(':') ? `\${${name}}` : `$${name}`
}

function split(line: string, escape: string): ReturnType<typeof parse> {
  try {
    // PowerShell writes a variable as $env:NAME.
    return parse(line.replaceAll(/\$env:(\w+)/g, '${env:$1}'), reference, { escape })
  } catch (error) {
    return refuse(`The command line cannot be read: ${messageOf(error).split(':')[0]}.`)
  }
}

/** The words that a shell would pass on. Variables become references; nothing is run. */
export function shellWords(line: string): string[] {
  const windows = WINDOWS_PATH.test(line)
  const unquoted = (windows ? line.replaceAll('\\', '/') : line).replaceAll(QUOTED, '')
  if (/['"]/.test(unquoted)) refuse('The command line has a quote that is never closed.')
  if (/(^|[\s=])[“‘]/.test(unquoted))
    refuse('The command line has curly quotes. Type straight ones.')
  if (/\$\(|`\S/.test(line)) refuse('A command is started without a shell, so $(…) cannot be used.')
  return split(line, windows ? '`' : '\\').flatMap((word) => {
    if (typeof word === 'string') return [word]
    if (!('op' in word)) return []
    if (word.op === 'glob') return [word.pattern]
    return refuse(
      `A command is started without a shell, so "${word.op}" cannot be used. Put it in quotes if it is part of an argument.`,
    )
  })
}

/** The words of each command in a pasted text, without prompts and comments. */
export function shellCommands(text: string): string[][] {
  const joined = text
    .replaceAll(/\r\n?/g, '\n')
    .replaceAll(/^[ \t]*#.*$/gm, '')
    .replaceAll(CONTINUATION, ' ')
  return (joined.match(COMMAND) ?? [])
    .map((line) => shellWords(line.trim().replace(/^[$>] /, '')))
    .filter((words) => words.length > 0)
}
