const CREDENTIAL_WORD =
  /(?:^|_)(?:key|pass|pw|pwd|pat|sig|signature|auth|authorization|bearer|jwt|cookie|credentials?|dsn)(?:_|$)|(?:token|secret|password|passwd|passphrase|apikey)(?:_|$)/

/** The last word of a name that says its value is about a credential, or is no secret at all. */
const HARMLESS_LAST_WORD =
  /(?:^|_)(?:file|path|dir|id|ids|name|type|mode|method|region|header|env|url|uri|host|port|limit|ttl|timeout|user|username|sha|commit)$/

const PATH =
  /^(?:~|\.{1,2}|[A-Za-z]:)[/\\]|^\/(?:.*[.]|(?:home|Users|etc|var|run|tmp|opt|usr|root)\b)/
const SWITCH = /^(?:true|false|yes|no|on|off|none|null|auto|oauth|basic|bearer|token|\d{1,3})$/i

const ISSUED_TOKEN =
  /(?<![\w-])(?:(?:sk|pk|rk|xox[a-z]|xapp|glpat|pplx|tvly|PMAK)-|(?:gh[pousr]|github_pat|[spr]k_(?:live|test)|ntn|secret|hf|npm|sbp|lin_api|tw[aho])_|AKIA|AIza|eyJ)(?=[\w.-]{0,40}[\dA-Z])[\w.-]{12,}/g
const RANDOM_RUN = /(?=[A-Za-z]{0,19}\d)(?=\d{0,19}[A-Za-z])[A-Za-z0-9]{20}/
const URL_PASSWORD = /:\/\/[^\s/:@]{0,256}:([^\s/]{1,512})@/g
const AFTER_SCHEME = /(?<![\w-])(?:bearer|basic) +([\w.~+/=-]+)/gi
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
    !looksLikePath(value) &&
    !SWITCH.test(value)
  )
}

function looksRandom(name: string, value: string): boolean {
  return (
    /^[\w+=-]{24,}$/.test(value) && RANDOM_RUN.test(value) && !HARMLESS_LAST_WORD.test(words(name))
  )
}

/**
 * The credentials in a value, by its name (of a variable, flag, header or query key) or by their
 * form: the value itself, or parts such as the password in a database URL.
 */
export function credentialsIn(name: string, value: string): string[] {
  const found = namedAsCredential(name, value) || looksRandom(name, value) ? [value] : []
  for (const [token] of value.matchAll(ISSUED_TOKEN)) found.push(token)
  for (const [, password = ''] of value.matchAll(URL_PASSWORD)) found.push(password)
  for (const [, token = ''] of value.matchAll(AFTER_SCHEME)) found.push(token)
  for (const [, key = '', separator, inner = ''] of value.matchAll(NAMED_VALUE)) {
    const named = separator !== ' ' || key.startsWith('--')
    if (named && namedAsCredential(key, inner)) found.push(inner)
  }
  return found.filter((credential) => credential.trim() !== '')
}
