import { gravest, type Meaning } from './signal.ts'

export interface Statement extends Meaning {
  /** The words that decided it. */
  quote: string
}

const QUOTED_OR_COMMENT = /'[^']*'?|"[^"]*"?|`[^`]*`?|--.*|\/\*[^]*?(?:\*\/|$)/g
const OBJECT =
  '(?:table|database|schema|index|view|materialized view|user|role|function|trigger|sequence|type|extension)'

/** The first match decides. Each needs enough syntax to tell it from a sentence. */
const RULES: [RegExp, Meaning][] = [
  [
    /^explain (?!\(?analy[sz]e)\S* ?(?:plan )?(?:select|insert|update|delete)\b/,
    { action: 'read' },
  ],
  [new RegExp(`^drop ${OBJECT}\\b`), { action: 'delete' }],
  [/^truncate(?: table|(?= \S+$))/, { action: 'delete' }],
  [
    /(?:^|[()] ?|analy[sz]e )delete from(?= \S+(?: \w+)?(?:$| where | using | returning |\)))/,
    { action: 'delete' },
  ],
  [/^alter table \S+ drop\b/, { action: 'delete' }],
  [
    /(?:^|[()] ?|analy[sz]e )update \S+(?: \w+)? set\b(?!.* where )/,
    { action: 'update', reversible: false },
  ],
  [/(?:^|[()] ?|analy[sz]e )update \S+(?: \w+)? set\b/, { action: 'update' }],
  [new RegExp(`^(?:alter ${OBJECT}|(?:merge|replace) into|grant|revoke)\\b`), { action: 'update' }],
  [/(?:^|[()] ?|analy[sz]e )insert (?:or \w+ )?into\b/, { action: 'create' }],
  [new RegExp(`^create (?:or replace |unique |temp\\w* )?${OBJECT}\\b`), { action: 'create' }],
  [/^select(?=(?: \S+){1,40} into )/, { action: 'create' }],
  [/^(?:call|exec|execute) [\w.]+ ?\(/, { action: 'execute' }],
  // Cypher.
  [/^match ?\(.* (delete)\b/, { action: 'delete' }],
  [/^match ?\(.* (set|merge|remove)\b|^merge(?= ?\()/, { action: 'update' }],
  [/^match ?\(.* (create)\b|^create(?= ?\()/, { action: 'create' }],
  [/^match(?= ?\((?!.* call ).* return )/, { action: 'read' }],
  [/^(?:select|with \S+ as|with recursive|show|describe|explain)\b/, { action: 'read' }],
]

const TRANSACTION = /^(?:begin|commit|rollback|start transaction|end)\b|^$/
const STATEMENT_LENGTH = 4096

function statement(text: string): Statement {
  for (const [pattern, meaning] of RULES) {
    const [whole, quote = whole] = pattern.exec(text.slice(0, STATEMENT_LENGTH)) ?? []
    if (quote === undefined) continue
    if (meaning.action === 'read' && text.length > STATEMENT_LENGTH) break
    return { ...meaning, quote: quote.replace(/^\W+/, '').toUpperCase() }
  }
  return { action: 'unknown', quote: text.slice(0, 40) }
}

/** The gravest statement, or undefined when none of the text reads as SQL. */
export function readSql(text: string): Statement | undefined {
  const statements = text
    .replaceAll(QUOTED_OR_COMMENT, (match) => (/^[-/]/.test(match) ? ' ' : 'x'))
    .toLowerCase()
    .split(';')
    .map((part) => part.replaceAll(/\s+/g, ' ').trim())
    .filter((part) => !TRANSACTION.test(part))
    .map(statement)
  return statements.some(({ action }) => action !== 'unknown') ? gravest(statements) : undefined
}
