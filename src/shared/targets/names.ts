// What the name of a variable, flag, header or query key says about its value.

const CREDENTIAL_WORD =
  /(?:^|_)(?:key|pass|pw|pwd|pat|sig|signature|auth|authorization|bearer|jwt|cookie|credentials?|creds|dsn)(?:_|$)|(?:token|secret|password|passwd|passphrase|passcode|(?<!by|com|sur|over|under)pass|pwd|(?:db|root|admin|user|bind)pw|(?:api|app|auth|access|secret|private|license|master)key|api_keys)(?:_|$)/

/** Anywhere in a name, these make its value doubtful, however ordinary the value looks. */
const HINT =
  /pass|pw|key(?!board|word|space)|secret|token|auth(?!or(?:_|$))|cred|salt|seed|cookie|session|private|login|licen[cs]e|phrase|mnemonic|hmac|(?:^|_)(?:pin|otp|totp|code|psk|sk|sas|tok|hash)(?:_|$)/
/** The one-letter flags after which programs take a password or a token. */
const HINTING_FLAG = /^-[aAkKpPstTwWx]$/

/** The last word of a name that says its value is about a credential, or is no secret at all. */
const HARMLESS_LAST_WORD =
  /(?:^|_)(?:file|path|dir|id|ids|name|type|mode|method|region|header|env|url|uri|host|port|limit|budget|ttl|timeout|user|username|sha|commit)$/

/** A setting of authentication, or a key in another sense. A value that looks random still counts. */
const SETTING =
  /(?:^|_)(?:provider|strategy|scheme|scopes?|audience|issuer|domain|endpoint|server|email|prefix|expiry|version|algorithm|format|length|vault|store|(?:max|min)_\w*tokens|(?:project|space|issue|team|sort|partition|primary|cache|public|publishable)_key)$|^_(?:no|disable|skip)_/
/** What a random-looking value is the id of. Agents pass such ids in their Calls. */
const IDENTIFIED =
  /(?:^|_)(?:(?:account|project|workspace|database|org|organization|tenant|zone|folder|page|sheet|spreadsheet)s?|ref|rev|tree|blob|d)$/
const USER = /^-[uU]$|(?:^|_)(?:user|username|login|email|from|sender|account)$/

/** In lower snake case, without numbering: `apiKey2` is `api_key`. */
function words(name: string): string {
  return name
    .replaceAll(/([a-z])([A-Z])/g, '$1_$2')
    .replaceAll(/[^A-Za-z]+/g, '_')
    .replace(/_$/, '')
    .toLowerCase()
}

function isSetting(name: string): boolean {
  return HARMLESS_LAST_WORD.test(words(name)) || SETTING.test(words(name))
}

export function namesCredential(name: string): boolean {
  return CREDENTIAL_WORD.test(words(name)) && !isSetting(name)
}

/** Whether nothing in the name hints at a credential. A value with no name has a harmless one. */
export function isHarmlessName(name: string): boolean {
  if (HINTING_FLAG.test(name) || namesCredential(name)) return false
  // A session's id or an auth header is about a credential, and may well be one.
  return !HINT.test(words(name)) || (isSetting(name) && !/_(?:id|header)$/.test(words(name)))
}

export function namesId(name: string): boolean {
  return HARMLESS_LAST_WORD.test(words(name)) || IDENTIFIED.test(words(name))
}

export function namesUser(name: string): boolean {
  return USER.test(name) || USER.test(words(name))
}
