// The library reads about 1 MB a second, so a long test took longer to read than to run. This reads
// the forms that most files keep to, and leaves every other file, and every error, to the library.
import { LIMITS } from '../../../../../shared/limits.ts'
import { exactNumber, type YamlValues } from './yaml-values.ts'

// oxlint-disable-next-line no-control-regex -- These are what it looks for.
const UNUSUAL_CHARACTER = /[\0-\t\v\f\x0e-\x1f\x7f-\x9f\u2028\u2029\ufeff]|\r(?!\n)/
const NOTHING = /^ *(?:#|$)/
const SPACES = / */y
const DASH = /- +/y
const KEY = /(?:[A-Za-z_][\w.-]{0,200}|"[^"\\/~]{0,200}"):(?: +|$)/y
const KEY_OF_JSON = /"[^"\\/~]{0,200}": */y
const LINE_END = /(?: *|(?:(?<= )| +)#(?: .*)?)$/y
const LITERAL = /\|-?$/y
const QUOTED = /"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'/y
const BARE = /(?:[^\s\-?:,[\]{}#&*!|>'"%@`]|-[\w-])(?:[^\s:]|:(?=\S)| +(?=[^\s#]))*/y
const BARE_IN_FLOW =
  /(?:[^\s\-?:,[\]{}#&*!|>'"%@`]|-[\w-])(?:[^\s:,[\]{}]|:(?=[^\s,[\]{}])| +(?=[^\s#,[\]{}]))*/y
const NULL = /^(?:~|null|Null|NULL)$/
const BOOLEAN = /^(?:true|True|TRUE|false|False|FALSE)$/
const NUMBER = /^[-+]?(?:(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?|0[xo][\da-f]+|\.inf|\.nan)$/i

function giveUp(): never {
  throw new Error('This is not plain YAML.')
}

/** Mappings and lists by indentation, values of one line, `|` and `|-` texts, and comments. */
class Reader {
  readonly lines = new Map<string, number>()
  readonly #rows: string[]
  readonly #textPlace: RegExp
  #row = -1
  #text = ''
  /** The column. It is -1 after the last line. */
  #at = 0

  constructor(text: string, textPlace: RegExp) {
    this.#rows = text.split(/\r?\n/)
    this.#textPlace = textPlace
  }

  all(): unknown {
    this.#nextLine()
    if (this.#at === -1) giveUp()
    this.#mark('')
    const value = this.#block('', 0)
    return this.#at === -1 ? value : giveUp()
  }

  #sees(form: RegExp): boolean {
    form.lastIndex = this.#at
    return form.test(this.#text)
  }

  #take(form: RegExp): string | undefined {
    return this.#sees(form) ? this.#text.slice(this.#at, (this.#at = form.lastIndex)) : undefined
  }

  /** Takes this character and the spaces around it, if it comes next. */
  #takes(character: string): boolean {
    while (this.#text[this.#at] === ' ') this.#at++
    if (this.#text[this.#at] !== character) return false
    do this.#at++
    while (this.#text[this.#at] === ' ')
    return true
  }

  #mark(pointer: string): string {
    this.lines.set(pointer, this.#row + 1)
    return pointer
  }

  #nextLine(): void {
    do this.#text = this.#rows[++this.#row] ?? ''
    while (this.#row < this.#rows.length && NOTHING.test(this.#text))
    this.#at = 0
    if (this.#text === '') this.#at = -1
    else this.#take(SPACES)
  }

  #key(members: object, taken = this.#take(KEY) ?? giveUp()): string {
    const written = taken.trimEnd().slice(0, -1)
    const key = written[0] === '"' ? written.slice(1, -1) : written
    return key === '__proto__' || Object.hasOwn(members, key) ? giveUp() : key
  }

  #block(pointer: string, depth: number): unknown {
    if (depth >= LIMITS.messageLevels) giveUp()
    const indent = this.#at
    if (this.#sees(DASH)) {
      const items: unknown[] = []
      while (this.#at === indent && this.#take(DASH)) {
        const inner = this.#mark(`${pointer}/${items.length}`)
        const isBlock = this.#sees(KEY) || this.#sees(DASH)
        items.push(isBlock ? this.#block(inner, depth + 1) : this.#rest(inner, indent, depth + 1))
      }
      return items
    }
    const members: Record<string, unknown> = {}
    while (this.#at === indent) {
      const key = this.#key(members)
      const inner = this.#mark(`${pointer}/${key}`)
      if (this.#sees(LINE_END)) {
        this.#nextLine()
        const isBelow = this.#at > indent || (this.#at === indent && this.#sees(DASH))
        members[key] = isBelow ? this.#block(inner, depth + 1) : giveUp()
      } else members[key] = this.#rest(inner, indent, depth + 1)
    }
    return members
  }

  /** The value that the line ends with. */
  #rest(pointer: string, indent: number, depth: number): unknown {
    const header = this.#take(LITERAL)
    const value = header ? this.#literal(header, indent) : this.#inline(pointer, BARE, depth)
    if (!this.#sees(LINE_END)) giveUp()
    this.#nextLine()
    return this.#at > indent ? giveUp() : value
  }

  #literal(header: string, indent: number): string {
    const margin = ' '.repeat(Math.max(0, this.#rows[this.#row + 1]?.search(/[^ ]/) ?? 0))
    if (margin.length <= indent) giveUp()
    const kept: string[] = []
    for (let row; (row = this.#rows[this.#row + 1]) !== undefined; this.#row++) {
      if (/^ +$/.test(row)) giveUp()
      if (row !== '' && !row.startsWith(margin)) break
      kept.push(row.slice(margin.length))
    }
    const text = kept.slice(0, kept.findLastIndex(Boolean) + 1).join('\n')
    return header === '|' ? `${text}\n` : text
  }

  #inline(pointer: string, bare: RegExp, depth: number): unknown {
    if (depth >= LIMITS.messageLevels) giveUp()
    if (this.#takes('[')) {
      const items: unknown[] = []
      while (!this.#takes(']')) {
        if (items.length > 0 && !this.#takes(',')) giveUp()
        items.push(this.#inline(this.#mark(`${pointer}/${items.length}`), BARE_IN_FLOW, depth + 1))
      }
      return items
    }
    if (this.#takes('{')) {
      const members: Record<string, unknown> = {}
      for (let isFirst = true; !this.#takes('}'); isFirst = false) {
        if (!isFirst && !this.#takes(',')) giveUp()
        const key = this.#key(members, this.#take(KEY_OF_JSON))
        members[key] = this.#inline(this.#mark(`${pointer}/${key}`), BARE_IN_FLOW, depth + 1)
      }
      return members
    }
    const source = this.#take(bare)
    if (source !== undefined) return this.#scalar(source, pointer)
    const quoted = this.#take(QUOTED) ?? giveUp()
    return quoted[0] === '"' ? JSON.parse(quoted) : quoted.slice(1, -1).replaceAll("''", "'")
  }

  #scalar(source: string, pointer: string): unknown {
    if (NULL.test(source)) return null
    const isBoolean = BOOLEAN.test(source)
    if (!(isBoolean || NUMBER.test(source)) || this.#textPlace.test(pointer)) return source
    return isBoolean ? source.toLowerCase() === 'true' : (exactNumber(source) ?? giveUp())
  }
}

/** The same as `readYaml` gives, or undefined. */
export function readPlainYaml(
  text: string,
  textPlace: RegExp,
): Omit<YamlValues, 'document'> | undefined {
  if (UNUSUAL_CHARACTER.test(text)) return undefined
  const reader = new Reader(text, textPlace)
  try {
    return { value: reader.all(), lines: reader.lines, problems: [] }
  } catch {
    return undefined
  }
}
