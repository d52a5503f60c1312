import type { ClientId } from '../../../../../shared/client-ids.ts'
import type { StaleRule } from '../../../../../shared/contract/clients.ts'
import { CLIENTS } from './clients.ts'

/** One of a client's permission rules. */
export interface ToolRule {
  effect: StaleRule['effect']
  /** As the user would find it in `file`. */
  text: string
  file: string
  /** Over `rulePrefix` and a Tool's name. `*` stands for any text. */
  pattern: string
}

/** What stands before the name of a server's Tool, where rules are matched. */
export function rulePrefix(client: ClientId, server: string): string {
  return (CLIENTS[client].toolPrefix ?? '*/').split('*').join(server)
}

/** Clients replace what a model would refuse in a name, and their rules name the result. */
function plain(name: string): string {
  return name.replaceAll(/[^\w*/-]/g, '_')
}

export function ruleMatches(pattern: string, name: string): boolean {
  const [first = '', ...others] = plain(pattern).split('*')
  const text = plain(name)
  const last = others.pop()
  if (last === undefined) return first === text
  let at = text.startsWith(first) ? first.length : -1
  for (const piece of others) {
    const found = at === -1 ? -1 : text.indexOf(piece, at)
    at = found === -1 ? -1 : found + piece.length
  }
  return at !== -1 && text.slice(at).endsWith(last)
}

/** Whether a pattern can match some name that starts with `prefix`. */
export function mayName(pattern: string, prefix: string): boolean {
  const [start = '', ...rest] = plain(pattern).split('*')
  return start.startsWith(plain(prefix)) || (rest.length > 0 && plain(prefix).startsWith(start))
}
