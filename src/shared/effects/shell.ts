import { gravest, type Meaning } from './signal.ts'
import type { Statement } from './sql.ts'

const CLOUD = '(?:kubectl|docker|podman|helm|aws|gcloud|az|gh|terraform)'

/** The first match decides; any other command executes something that we cannot judge. */
const RULES: [RegExp, Meaning][] = [
  [/^(?:rm|rmdir|unlink|shred|del|rd|remove-item|dropdb|mkfs[.\w]*)(?= |$)/i, { action: 'delete' }],
  // Redis.
  [/^(?:FLUSHALL|FLUSHDB|HDEL|SREM|ZREM)\b/i, { action: 'delete' }],
  [/^(?:[HM]?SET|INCR|DECR|[LR]PUSH|[SZ]ADD|EXPIRE)\b/, { action: 'update' }],
  [/^(?:[HM]?GET|HGETALL|KEYS|SCAN|TTL|EXISTS|[LZ]RANGE|SMEMBERS)\b/, { action: 'read' }],
  [/^find .*(?:-delete|-exec rm)\b/, { action: 'delete' }],
  [/^git (?:clean|branch -[dD]|stash (?:drop|clear))\b/, { action: 'delete' }],
  [
    new RegExp(
      `^${CLOUD}(?: [\\w=-]+){0,3}? (?:delete|destroy|rm|rmi|prune|uninstall|terminate)\\b`,
    ),
    { action: 'delete' },
  ],
  [/^curl .*(?:-X ?|--request )DELETE\b/, { action: 'delete' }],
  [
    /^(?:git reset --hard|git push .*(?:--force|-f)\b|dd |truncate )/,
    { action: 'update', reversible: false },
  ],
  [
    /^(?:mv|chmod|chown|sed -i|git (?:add|commit|checkout|switch|merge|pull|push))\b/,
    { action: 'update' },
  ],
  [/^(?:mkdir|touch|cp|git (?:clone|init))\b/, { action: 'create' }],
  [
    /^(?:ls|dir|cat|head|tail|grep|rg|pwd|cd|echo|wc|du|df|ps|stat|which|whoami|uname|uniq|tree|diff|jq)(?= |$)/,
    { action: 'read' },
  ],
  [/^(?:find(?!.* -(?:exec|ok|f))|git (?:status|log|diff|show|blame))(?= |$)/, { action: 'read' }],
  [new RegExp(`^${CLOUD}(?: \\w+)? (?:get|describe|list|ls|ps|logs)\\b`), { action: 'read' }],
]

/** Double quotes that hold a substitution still run something, so they are left in. */
const QUOTED = /'[^']*'|"[^"`$]*"/g
const HARMLESS_REDIRECT = /\d?>(?:&\d| ?\/dev\/null)/g
const COMMAND_LENGTH = 1024

function command(text: string): Statement {
  const line = text.slice(0, COMMAND_LENGTH).replace(/^(?:(?:sudo|xargs|\w+=\S*) )*(?:\S*\/)?/, '')
  const redirect = /(>>?) ?[^\s>]/.exec(text)?.[1]
  const written: Statement | undefined =
    redirect === undefined
      ? undefined
      : { action: 'update', quote: redirect, ...(redirect === '>' && { reversible: false }) }
  for (const [pattern, meaning] of RULES) {
    const quote = pattern.exec(line)?.[0]
    if (quote !== undefined)
      return gravest([written, { ...meaning, quote }]) ?? { ...meaning, quote }
  }
  return { action: 'execute', quote: line.split(' ', 2).join(' ') }
}

/** The gravest command of a command line or a script. */
export function readShell(text: string): Statement | undefined {
  return gravest(
    text
      .replaceAll(QUOTED, 'x')
      .replaceAll(HARMLESS_REDIRECT, '')
      .split(/[;&|\n`()]/)
      .map((part) => part.replaceAll(/\s+/g, ' ').trim())
      .filter((part) => part !== '' && !part.startsWith('#'))
      .map(command),
  )
}
