import type { Database } from 'better-sqlite3'
import { REASONS } from '../../../../shared/domain.ts'
import { REASON } from '../../../../shared/explanations.ts'

/** What a search looks through. A payload is JSON text, which may have been cut. */
export type CallTexts = [
  modelName: string,
  nativeName: string,
  reason: string | null,
  error: string | null,
  argumentsJson: string | null,
  resultJson: string | null,
  roundsJson?: string | null,
]

/** SQL for `CallTexts`, over `calls`, `call_subjects` and `payloads`. */
export const CALL_TEXTS_SQL = `coalesce(read_name, model_name), native_name, reason, error,
  arguments, result, iif(round_count IS NULL, NULL, (
    SELECT group_concat(concat_ws(char(10), question, answer), char(10))
    FROM rounds WHERE rounds.call_id = calls.id))`

const JSON_ESCAPE = /\\(?:u[\dA-Fa-f]{4}|["\\/bfnrt])/g
const UNICODE_ESCAPE = /\\u[\dA-Fa-f]{4}/g

const REASON_LABELS = new Map<string | null, string>(REASONS.map((it) => [it, REASON[it].label]))

const CONTROLS: Partial<Record<string, string>> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' }

function characterOf(escape: string): string {
  if (escape.length > 2) return String.fromCharCode(Number.parseInt(escape.slice(2), 16))
  return CONTROLS[escape.charAt(1)] ?? escape.charAt(1)
}

function decoded(text: string, escapes: RegExp): string {
  return text.includes('\\') ? text.replace(escapes, characterOf) : text
}

/**
 * Many results hold JSON inside a string, so `\u00e9` is read once more. Upper case, because lower
 * case depends on a letter's neighbours in Greek.
 */
function comparable(text: string): string {
  return decoded(text, UNICODE_ESCAPE).toWellFormed().toUpperCase()
}

/** Stored filters were made from this text: a change here needs a migration that deletes them. */
export function searchableText(...texts: CallTexts): string {
  const [model, native, reason, error, args, result, rounds] = texts
  const payloads = decoded(
    `${args ?? ''}\n${result ?? ''}${rounds ? `\n${rounds}` : ''}`,
    JSON_ESCAPE,
  )
  // A result's text is often JSON itself, whose strings are escaped once more.
  const inner = decoded(payloads, JSON_ESCAPE)
  const label = REASON_LABELS.get(reason)
  const parts = [model, native, reason, label, error, payloads, inner !== payloads && inner]
  return comparable(parts.filter(Boolean).join('\n'))
}

/** A search's words, as they occur in `searchableText`, with a space between them. */
export function wordsOf(query = ''): string | undefined {
  return comparable(query).split(/\s+/).filter(Boolean).join(' ') || undefined
}

/** True of a Call for which each of `@words` is its id, or occurs in its text. */
export const HOLDS_WORDS_SQL = `holds_words(@words, calls.id, ${CALL_TEXTS_SQL})`

function holdsWords(words: string, id: number, ...texts: CallTexts): number {
  const text = searchableText(...texts)
  return Number(words.split(' ').every((word) => text.includes(word) || Number(word) === id))
}

const prepared = new WeakSet<Database>()

/** Lets this connection run `HOLDS_WORDS_SQL`. */
export function defineHoldsWords(db: Database): void {
  if (prepared.has(db)) return
  db.function('holds_words', { varargs: true, directOnly: true }, holdsWords)
  prepared.add(db)
}
