// What may be stored and shown as it is. A value that fits none of these forms is a secret.
import { isSwitch, looksLikePath } from './credentials.ts'
import { isHarmlessName, namesUser } from './names.ts'

/** Nothing longer is plainly anything, and the bound keeps the expressions below quick. */
const LONGEST = 1024
const LONGEST_WORD = 24

/** One part of a plain word: `debug`, `INFO`, `ReadOnly`, `1`, `v2`, `4o`, `utf8`. */
const SYLLABLE =
  /^(?:[a-z]{1,16}|[A-Z]{1,16}|[a-z]{0,12}(?:[A-Z][a-z]{2,12}){1,3}|\d{1,2}|[A-Za-z]\d{1,2}|\d{1,3}[a-z]{1,2}|(?:utf|ipv|http|oauth|python|sqlite|base|sha|llama|win|arm|amd|ec|mp)\d{1,3}|k8s|neo4j)$/
/** Generated passwords and licence keys can be all letters too. */
const GENERATED = /[b-df-hj-np-tv-xz]{7}|^(?:[A-Z\d]{4,5}-){2,}[A-Z\d]{4,5}$/
const NUMBER = /^-?\d{1,12}(?:\.\d{1,6})?(?:%|[A-Za-z]{1,2})?$/
const VERSION =
  /^(?:[=~^<>]{0,2}v?\d{1,4}(?:\.\d{1,4}){1,3}(?:-[a-z]+\d{0,2})?|\d{4}-\d\d-\d\d(?:-[a-z]+)?)$/
const PORTS = /^(?:(?:localhost|[\d.]{7,15}):)?\d{1,5}(?::\d{1,5})?(?:\/(?:tcp|udp))?$/
const HOST =
  /^(?:(?:[a-z\d-]+\.)+(?:[a-z]{2,3}|local|internal|cloud|example|test)(?::\d{1,5})?|(?!admin:|root:|user:|sa:)[a-z-]+:\d{2,5})$/
const EMAIL = /^[\w.+-]+@(?:[a-z\d-]+\.)+[a-z]{2,}$/i

/** `-pSECRET` is how MySQL takes a password, so one dash and `p` make only a few known flags. */
const FLAG =
  /^(?:--?|--[A-Za-z][A-Za-z\d]{0,23}(?:[-_.][A-Za-z\d]{1,24})*|-[A-Za-z]{1,3}|-(?![pP])[A-Za-z][a-z]{1,11}(?:[A-Z-][a-z]{1,12})*|-p(?:ort|ath|ro(?:file|ject|xy|tocol)|assword)|-Xm[sx]\d+[kmgKMG])$/
const VARIABLE_NAME = /^[A-Z]+\d?(?:_[A-Z]+\d?[A-Z]*)+$/
const PACKAGE_VERSION =
  /(?:@|[=~>]=|:)(?:latest|next|beta|canary|main|stable|v?\d{1,4}(?:\.\d{1,4}){0,3}(?:-[a-z]+[.\d]{0,4})?)$/
/** With a scope or a registry, or with a word that says what it is. */
const PACKAGE =
  /^(?:(?:npm:|jsr:)?@[a-z\d][\w.-]*\/[a-z\d][\w.-]*|(?:[a-z\d-]+\.)+[a-z]{2,4}(?::\d+)?(?:\/[a-z\d][a-z\d_.-]*)+|(?=(?:.*[-_./])?(?:mcp|server)(?:[-_./]|$))[a-z\d]{1,16}(?:[-_./][a-z\d]{1,16})*)$/
const FILE =
  /^[\w@./\\-]+\.(?:[cm]?[jt]s|py|rb|sh|php|jar|dll|exe|json|ya?ml|toml|ini|conf|env|txt|md|csv|log|db|sqlite3?|duckdb|pem|crt|csproj)$/
/** A path that stays one under a name such as `SSH_KEY`. */
const SURE_PATH =
  /^(?:~|\.{1,2}|[A-Za-z]:|\\)[/\\]|^\/(?:home|Users|Volumes|etc|var|run|tmp|opt|usr|root|srv|mnt|app|keys|certs|secrets)\/|\/[\w-]+\.[a-z\d]{2,5}$/
const URL_FORM =
  /^[a-z][a-z\d+:.-]*:\/\/(?:([^/?#@:]*):?@)?([\w.,:[\]-]*)(\/[^?#]*)?(?:\?([^#]*))?(?:#(.*))?$/i
const CODE_HOST = /^(?:github\.com|gitlab\.com|raw\.githubusercontent\.com)$/
/** A header whose value a variable supplies. */
const EMPTY_HEADER = /^[A-Za-z-]+: *(?:(?:bearer|basic|token) *)?$/i

export function isPlainWord(value: string): boolean {
  const parts = value.split(/[-_.]/)
  return (
    value.length <= LONGEST_WORD &&
    !GENERATED.test(value) &&
    parts.every((part) => SYLLABLE.test(part))
  )
}

/** Whether the text can be what stands before `=` in a setting. */
export function isSettingName(text: string): boolean {
  return (
    FLAG.test(text) ||
    /^(?:[A-Z][A-Z\d]*(?:_[A-Z\d]+)+|[A-Z]+\d?|-D[A-Za-z._-]+)$/.test(text) ||
    text.split(/[-_.]/).every((part) => SYLLABLE.test(part))
  )
}

function isPackage(value: string): boolean {
  const name = value.replace(PACKAGE_VERSION, '').replace(/\[[a-z,-]+\]$/, '')
  // `admin:1234` is as likely a password as an image, and `summer@2024` as a package.
  const surelyVersioned = name !== value && !/[@:]\d{3,}$/.test(value)
  return PACKAGE.test(name) || (surelyVersioned && name.split('/').every(isPlainWord))
}

function isPath(value: string): boolean {
  // Flags or settings after a path make it a command line or a connection string.
  if (/\s-|[=;?\n]|:[^/\\]*@/.test(value)) return false
  if (value.includes('+') && !SURE_PATH.test(value)) return false
  const place = value.replace(/^[a-z][\w-]+:(?=\/[^/])/, '').replace(/:r[ow]$/, '')
  if (looksLikePath(place) || FILE.test(place) || /^(?:~|\.{1,2}|\.env(?:\.[a-z]+)?)$/.test(place))
    return true
  return /[/\\]/.test(place) && place.split(/:?[/\\]/).every((part) => !part || isPlainWord(part))
}

function isHarmlessSetting(text: string): boolean {
  const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(text) ?? []
  if (name === undefined) return isHarmless('', text)
  return isSettingName(name) && isHarmless(name, value)
}

function isHarmlessUrl(value: string): boolean {
  const parts = URL_FORM.exec(value)
  if (!parts) return false
  const [, user, host = '', path = '', query = '', fragment = ''] = parts
  const segments = path.split('/')
  const plainPath =
    CODE_HOST.test(host) ||
    (host === '' && isPath(path.replace(/^\/+/, '/'))) ||
    segments.every((segment, at) => isHarmless(segmentName(segments, at), segment))
  return (
    (!user || isPlainWord(user)) &&
    !/:(?!\d*(?:,|$))/.test(host.replace(/^\[.*\]/, '')) &&
    plainPath &&
    [...query.split('&'), fragment].every(isHarmlessSetting)
  )
}

/** A path segment that only says which endpoint is meant. */
export function isRouteWord(segment = ''): boolean {
  return /^(?:mcp|sse|api|http|stream|streamable(?:-?http)?|messages?|token|v\d+)$/.test(segment)
}

/** A path segment is named by the one before it, except for words that only route. */
export function segmentName(segments: readonly string[], at: number): string {
  return isRouteWord(segments[at]) ? '' : (segments[at - 1] ?? '')
}

/** The flag that names the word after it, if `previous` is one. */
export function flagBefore(word: string, previous = ''): string {
  const names = /^(?:--?[\w-]+|password|passwd|token|secret)$/.test(previous)
  return names && !word.startsWith('--') ? previous : ''
}

/** The words of a shell line, or of options in one string, that are not plainly harmless. */
export function doubtfulWords(line: string): string[] {
  const words = line.split(/;?(?:\s+|$)/).map((word) => word.replace(/^(["'])(.*)\1$/, '$2'))
  return words.filter((word, at) => {
    const flag = flagBefore(word, words[at - 1])
    if (/^(?:&&|\|\|?|;|2>&1|2?>\/dev\/null)$/.test(word)) return false
    return isHarmlessName(flag) ? !isHarmlessSetting(word) : !isHarmless(flag, word)
  })
}

/** Whether a value is a script or a string of options, and so no passphrase of plain words. */
export function isCommandLine(name: string, value: string): boolean {
  return (
    /\s/.test(value) &&
    (/^(?:-l?c|-e|--eval|-Command)$/.test(name) || /(?:^|\s)--?[a-z]/i.test(value))
  )
}

/** Whether a value in which no credential was recognised is plainly none. */
export function isHarmless(name: string, value: string): boolean {
  if (value.length > LONGEST) return false
  if (/^[\s*.,:/{}[\]]{0,3}$/.test(value) || isSwitch(value) || isHarmlessUrl(value)) return true
  if (!isHarmlessName(name)) {
    const isPort = /^-[pP]$/.test(name) && PORTS.test(value)
    const isFlag = /^-[A-Za-z]$/.test(value)
    const isScoped = /^@.+\//.test(value) && isPackage(value)
    return isPort || isFlag || isScoped || (SURE_PATH.test(value) && isPath(value))
  }
  const forms = [FLAG, NUMBER, VERSION, PORTS, HOST, VARIABLE_NAME, EMPTY_HEADER]
  if (forms.some((form) => form.test(value))) return true
  if (isPlainWord(value) || isPackage(value) || isPath(value)) return true
  if (EMAIL.test(value)) return namesUser(name)
  if (isCommandLine(name, value)) return doubtfulWords(value).length === 0
  if (value.includes(',')) return value.split(/, ?/).every(isHarmlessSetting)
  return /^[^=]+=[^=]/.test(value) && isHarmlessSetting(value)
}
