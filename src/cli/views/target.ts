import type { StoredSecret } from '../../shared/contract/secrets.ts'
import type { Auth, Sandbox, Target } from '../../shared/contract/target.ts'
import { secretNamedBy, secretNamesIn } from '../../shared/targets/placeholders.ts'
import { GRANT_KINDS, GRANTS } from '../../shared/targets/sandbox.ts'
import { commandLine } from '../../shared/text.ts'
import { GRANT_WORDS } from '../../shared/words/sandbox.ts'

const STATES: Record<StoredSecret['state'], string> = {
  keychain: 'kept in the keychain',
  file: 'kept in the data folder, for want of a keychain',
  missing: 'missing: enter it again with `toolwatch connection edit`',
  locked: 'not readable now: the keychain is locked or out of reach',
}

export function addressOf(target: Target): string {
  if (target.type === 'http') return target.url
  return commandLine(target.command, target.args)
}

/** A secret is shown as where it is, or as the reference that stands for it. */
function placeOf(text: string, secrets: StoredSecret[]): string {
  const variable = /^\$\{env:(\w+)\}$/.exec(text)?.[1]
  if (variable) return `from the variable ${variable}`
  const stored = secrets.find(({ name }) => name === secretNamedBy(text))
  return stored ? STATES[stored.state] : text
}

function credentialOf(auth: Auth, secrets: StoredSecret[]): string {
  if (auth.mode === 'bearer') return `bearer token, ${placeOf(auth.token, secrets)}`
  if (auth.mode === 'api_key') return `API key in ${auth.header}, ${placeOf(auth.key, secrets)}`
  if (auth.mode === 'none') return 'none'
  return [
    auth.grant === 'client_credentials' ? 'OAuth client credentials' : 'OAuth',
    auth.client_id && `client ${auth.client_id}`,
    auth.scope && `scope ${auth.scope}`,
    auth.client_secret && `secret ${placeOf(auth.client_secret, secrets)}`,
  ]
    .filter(Boolean)
    .join(', ')
}

function listOf(entries: [string, string][], separator: string): string | undefined {
  return entries.map((entry) => entry.join(separator)).join('\n') || undefined
}

function sandboxFields(sandbox: Sandbox | undefined): Record<string, string | undefined> {
  if (!sandbox) return {}
  const grants = GRANT_KINDS.map((kind): [string, string | undefined] => [
    GRANT_WORDS[kind].may,
    sandbox[GRANTS[kind].list].join('\n') || undefined,
  ])
  return { Sandbox: 'on', ...Object.fromEntries(grants) }
}

export function targetFields(
  target: Target | null,
  secrets: StoredSecret[],
): Record<string, string | undefined> {
  if (target === null) return {}
  const inCredential = target.type === 'http' ? secretNamesIn(target.auth) : []
  const others = secrets.filter(({ name }) => !inCredential.includes(name))
  const Secrets = listOf(
    others.map(({ name, place, state }) => [`${name} (${place})`, STATES[state]]),
    ' ',
  )
  if (target.type === 'stdio') {
    const Variables = listOf(Object.entries(target.env), '=')
    return {
      Command: addressOf(target),
      Folder: target.cwd ?? 'the client’s',
      Variables,
      Secrets,
      ...sandboxFields(target.sandbox),
    }
  }
  return {
    URL: target.url,
    Credential: credentialOf(target.auth, secrets),
    Headers: listOf(Object.entries(target.headers), ': '),
    Secrets,
    'CA file': target.ca_file,
    'Private network': target.allow_private_network ? 'allowed' : undefined,
  }
}
