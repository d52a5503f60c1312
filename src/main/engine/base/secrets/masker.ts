import { unescape } from 'node:querystring'
import { stringEnd } from '../../../../mcp/json.ts'
import { MASK } from '../../../../shared/payload.ts'
import { API_TOKEN_START, TOKEN_FORM, TOKEN_LENGTH } from './tokens.ts'

/** Masking anything shorter would blank out ordinary words and numbers. */
const SHORTEST = { credential: 4, other: 6 }
const SHORTEST_BLOCKING = 12
const SHORTEST_LINE = 16
const RENEWALS_KEPT = 24
const PREFIX_LENGTH = 12
const LONGEST_ESCAPE = String.raw`\u0000`.length

/** Many clients escape all text outside ASCII, which need not be read while no secret has any. */
const ESCAPES = { ascii: /\\(?:\/|u00[0-7])/, all: /\\[u/]/ }
const TOKENS = new RegExp(TOKEN_FORM, 'g')

function escapedForJson(text: string): string {
  return JSON.stringify(text).slice(1, -1)
}

/** As itself, in a JSON string, in JSON inside a JSON string, and in a URL. */
function spellings(secret: string): string[] {
  const escaped = escapedForJson(secret)
  const encoded = encodeURIComponent(secret.toWellFormed())
  return [secret, escaped, escapedForJson(escaped), encoded, unescape(secret)]
}

/** Undoes the escapes that JSON allows but does not need, which would hide a secret. */
function withoutOptionalEscapes(text: string, telling: RegExp): string {
  if (!text.includes('\\') || !telling.test(text)) return text
  return text.replaceAll(/\\(?:[\\/]|u[\da-fA-F]{4})/g, (escape) => {
    if (escape.length === 2) return escape === '\\/' ? '/' : escape
    const character = String.fromCharCode(Number.parseInt(escape.slice(2), 16))
    return character > '~' ? character : escapedForJson(character)
  })
}

function withStrings(json: string, rewrite: (text: string) => string): string {
  let written = ''
  let at = 0
  for (let start = json.indexOf('"'); start !== -1; start = json.indexOf('"', at)) {
    const end = stringEnd(json, start) + 1
    written +=
      json.slice(at, start) + JSON.stringify(rewrite(String(JSON.parse(json.slice(start, end)))))
    at = end
  }
  return written + json.slice(at)
}

/** Knows every secret that this process has met, to hide them and to keep them from leaving. */
export class Masker {
  /** Each spelling, with the owners for whom it is a real credential. */
  readonly #known = new Map<string, Set<string>>()
  readonly #renewed = new Map<string, string[]>()
  #longest = TOKEN_LENGTH
  #escapes = ESCAPES.ascii
  /** Matches the start of any secret: one pass clears nearly all text. */
  #anyStart: RegExp | undefined

  learn(owner: string, untrimmed: string, isCredential: boolean): void {
    // A variable that was read from a file often ends in a line break, which no header carries.
    const secret = untrimmed.trim()
    // A child's stderr is logged a line at a time.
    for (const line of secret.includes('\n') ? secret.split('\n') : []) {
      if (line.trim().length >= SHORTEST_LINE) this.learn(owner, line, false)
    }
    const shortest = isCredential ? SHORTEST.credential : SHORTEST.other
    for (const spelling of spellings(secret)) {
      if (spelling.length < shortest) continue
      const owners = this.#known.get(spelling) ?? new Set()
      if (!this.#known.has(spelling)) this.#anyStart = undefined
      if (isCredential && secret.length >= SHORTEST_BLOCKING) owners.add(owner)
      this.#known.set(spelling, owners)
      if (/\P{ASCII}/u.test(spelling)) this.#escapes = ESCAPES.all
      this.#longest = Math.max(this.#longest, spelling.length)
    }
  }

  /** A credential that is replaced again and again. Keeping them all would slow every Call. */
  learnRenewed(owner: string, secret: string): void {
    const latest = [...(this.#renewed.get(owner) ?? []).filter((one) => one !== secret), secret]
    for (const spelling of latest.slice(0, -RENEWALS_KEPT).flatMap(spellings)) {
      this.#known.delete(spelling)
    }
    this.#renewed.set(owner, latest.slice(-RENEWALS_KEPT))
    this.learn(owner, secret, true)
  }

  /** The owner's secrets stay masked, but no longer block a Call. */
  disown(owner: string): void {
    for (const owners of this.#known.values()) owners.delete(owner)
  }

  readonly mask = (text: string): string => this.maskStart(text, text.length)

  /** About the first `length` characters, masked first, so that a cut leaves no part of a secret. */
  maskStart(text: string, length: number): string {
    const window = text.slice(0, length + this.#longest * LONGEST_ESCAPE)
    const plain = withoutOptionalEscapes(window, this.#escapes)
    const spans = this.#spans(plain)
    if (spans.length === 0) return text.slice(0, length)
    const end =
      window.length === text.length ? length : Math.min(length, plain.length - this.#longest)
    let masked = ''
    let at = 0
    for (const [start, stop] of spans) {
      if (start >= end) break
      if (start >= at) masked += plain.slice(at, start) + MASK
      at = Math.max(at, stop)
    }
    return masked + plain.slice(at, end)
  }

  /** Masks inside strings alone, so that the JSON stays valid. */
  maskJson(json: string): string {
    return this.mask(json) === json ? json : withStrings(json, this.mask)
  }

  /** The same for real credentials alone: a header's value may also be a word that a schema needs. */
  maskCredentials(json: string): string {
    if (!this.#mayHoldSecret(json)) return json
    const held = [...this.#known].filter(
      ([secret, owners]) => owners.size > 0 && json.includes(secret),
    )
    if (held.length === 0) return json
    return withStrings(json, (whole) =>
      held.reduce((text, [secret]) => text.replaceAll(secret, MASK), whole),
    )
  }

  /** Whether the text holds a live Toolwatch token, or a credential that is not `owner`'s. */
  holdsForeignSecret(
    text: string,
    owner: string,
    isLiveToken: (token: string) => boolean,
  ): boolean {
    const plain = withoutOptionalEscapes(text, this.#escapes)
    if (!this.#mayHoldSecret(plain)) return false
    for (const [token] of plain.matchAll(TOKENS)) {
      if (token.startsWith(API_TOKEN_START) || isLiveToken(token)) return true
    }
    for (const [secret, owners] of this.#known) {
      if (owners.size > 0 && !owners.has(owner) && plain.includes(secret)) return true
    }
    return false
  }

  #mayHoldSecret(text: string): boolean {
    this.#anyStart ??= new RegExp(
      [
        TOKEN_FORM,
        ...[...this.#known.keys()].map((secret) =>
          secret.slice(0, PREFIX_LENGTH).replaceAll(/[$()*+.?[\\\]^{|}]/g, String.raw`\$&`),
        ),
      ].join('|'),
    )
    return this.#anyStart.test(text)
  }

  #spans(text: string): [start: number, end: number][] {
    if (!this.#mayHoldSecret(text)) return []
    const spans: [number, number][] = []
    for (const { index, 0: token } of text.matchAll(TOKENS))
      spans.push([index, index + token.length])
    for (const secret of this.#known.keys()) {
      for (
        let at = text.indexOf(secret);
        at !== -1;
        at = text.indexOf(secret, at + secret.length)
      ) {
        spans.push([at, at + secret.length])
      }
    }
    return spans.sort(([a], [b]) => a - b)
  }
}
