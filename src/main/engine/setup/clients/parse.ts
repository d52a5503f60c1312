import type { Output } from '../../../../shared/contract/index.ts'
import { ToolwatchError } from '../../../../shared/errors.ts'
import { readPasted } from './read/pasted.ts'

export function parsePasted(text: string, home: string): Output<'clients.parse'> {
  const servers = readPasted(text, { home })
  const connections = servers.flatMap(({ name, target, problems, missing }) => {
    const toFill = missing.map(({ variable, label }) => `Replace \${env:${variable}}: ${label}.`)
    return target ? [{ name, target, problems: [...problems, ...toFill] }] : []
  })
  if (connections.length > 0) return { connections }
  throw new ToolwatchError(
    'invalid_input',
    servers[0]?.problems.join(' ') ?? 'The text names no server: it has no "command" or "url".',
  )
}
