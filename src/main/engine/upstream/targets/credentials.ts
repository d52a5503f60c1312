const CREDENTIAL_WORD =
  /(?:^|_)(?:key|pass|pw|pwd|pat|sig|signature|auth|authorization|bearer|jwt|cookie|credentials?|dsn)(?:_|$)|(?:token|secret|password|passwd|passphrase|(?:api|access|secret|private)key|api_keys)(?:_|$)/

/** The last word of a name that says its value is about a credential, or is no secret at all. */
const HARMLESS_LAST_WORD =
  /(?:^|_)(?:file|path|dir|id|ids|name|type|mode|method|region|header|env|url|uri|host|port|limit|ttl|timeout|user|username|sha|commit)$/

/** A setting of authentication, or a key in another sense. A value that looks random still counts. */
const SETTING =
  /(?:^|_)(?:provider|strategy|scheme|scopes?|audience|issuer|domain|endpoint|server|email|prefix|expiry|version|algorithm|format|length|vault|store|(?:project|space|issue|team|sort|partition|primary|cache|public|publishable)_key)$/
/** What a random-looking value is the id of. Agents pass such ids in their Calls. */
const IDENTIFIED =
  /(?:^|_)(?:(?:account|project|workspace|database|org|organization|tenant|zone|folder|page|sheet|spreadsheet)s?|ref|rev|tree|blob|d)$/
const PATH =
  /^(?:~|\.{1,2}|[A-Za-z]:|\\)[/\\]|^\/(?:.*[.]|[a-z]{3,}\/|(?:home|Users|Volumes|etc|var|run|tmp|opt|usr|root)\b)/
const SWITCH = /^(?:true|false|yes|no|on|off|none|null|auto|oauth|basic|bearer|token|\d{1,3})$/i

const ISSUED_TOKEN =
  /(?<![\w-])(?:(?:sk|pk|rk|xox[a-z]|xapp|glpat|pplx|tvly|PMAK)-|(?:gh[pousr]|github_pat|[spr]k_(?:live|test)|ntn|secret|hf|npm|sbp|lin_api|tw[aho])_|AKIA|AIza|eyJ)(?=[\w.-]{0,40}[\dA-Z])[\w.-]{12,}/g
const RANDOM_RUN = /(?=[A-Za-z]{0,19}\d)(?=\d{0,19}[A-Za-z])[A-Za-z0-9]{20}/
const URL_PASSWORD = /:\/\/[^\s/:@]{0,256}:([^\s/]{1,512})@/g
const URL_REST = /:\/\/([^\s"']+)/g
const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[^"]*/g
const AFTER_SCHEME = /([a-z] )?(?<![\w-])(?:bearer|basic) +([\w.~+/=-]+)/gi
const WORD = /^[A-Za-z][a-z-]*\.?$/
const NAMED_VALUE = /(?<![\w.-])([\w.-]{1,64})["']? ?([=:] ?| )(?=["']?([^\s"';&,]{1,4096}))/g

function words(name: string): string {
  return name
    .replaceAll(/([a-z])([A-Z])/g, '$1_$2')
    .replaceAll(/[^A-Za-z0-9]+/g, '_')
    .toLowerCase()
}

export function looksLikePath(value: string): boolean {
  return PATH.test(value)
}

function namedAsCredential(name: string, value: string): boolean {
  const plain = words(name)
  return (
    CREDENTIAL_WORD.test(plain) &&
    !HARMLESS_LAST_WORD.test(plain) &&
    !SETTING.test(plain) &&
    !looksLikePath(value) &&
    !SWITCH.test(value)
  )
}

function looksRandom(name: string, value: string): boolean {
  if (!/^[\w+=-]{24,}$/.test(value) || !RANDOM_RUN.test(value)) return false
  const plain = words(name)
  return !HARMLESS_LAST_WORD.test(plain) && !IDENTIFIED.test(plain)
}

/** A user name, path segment or query value that is a key, as in the URL of a webhook. */
function randomPartsOf(urlRest: string): string[] {
  const parts = urlRest.split(/[/?&=@#]/)
  return parts.filter((part, at) => looksRandom(parts[at - 1] ?? '', part))
}

/**
 * The credentials in a value, by its name (of a variable, flag, header or query key) or by their
 * form: the value itself, or parts such as the password in a database URL.
 */
export function credentialsIn(name: string, value: string): string[] {
  const found = namedAsCredential(name, value) || looksRandom(name, value) ? [value] : []
  for (const [token] of value.matchAll(ISSUED_TOKEN)) found.push(token)
  for (const [, password = ''] of value.matchAll(URL_PASSWORD)) found.push(password)
  for (const [, rest = ''] of value.matchAll(URL_REST)) found.push(...randomPartsOf(rest))
  for (const [key] of value.matchAll(PRIVATE_KEY)) found.push(key)
  for (const [, inSentence, token = ''] of value.matchAll(AFTER_SCHEME)) {
    if (!inSentence || !WORD.test(token)) found.push(token)
  }
  for (const [, key = '', separator, inner = ''] of value.matchAll(NAMED_VALUE)) {
    const named = separator !== ' ' || key.startsWith('--')
    if (named && namedAsCredential(key, inner)) found.push(inner)
  }
  return found.filter((credential) => credential.trim() !== '')
}
