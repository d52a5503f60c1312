import { isJsonObject, objectOf } from '../../../../../mcp/json.ts'
import type { Target } from '../../../../../shared/contract/target.ts'
import { entryFields } from './entry-fields.ts'
import { OAUTH_FIELDS } from './http-entry.ts'

/** Labels and bookkeeping, which change nothing about how a server runs. */
const LABEL =
  /^(\$schema|_?comments?|\/\/.*|(display)?name|title|description|notes?|icon|version|gallery|source)$/i

/** Fields that mean something only to the other kind of entry. */
const OTHER_KIND: Record<Target['type'], string[]> = {
  http: ['command', 'args', 'env', 'cwd', 'envFile', 'env_vars'],
  stdio: [
    'url',
    'serverUrl',
    'httpUrl',
    'headers',
    'http_headers',
    'env_http_headers',
    'bearer_token_env_var',
    'oauth',
    'auth',
  ],
}

function givenKeys(object: unknown): string[] {
  const isBlank = (value: unknown): boolean =>
    typeof value === 'object' ? Object.keys(value ?? {}).length === 0 : !value
  return Object.entries(objectOf(object))
    .filter(([key, value]) => !isBlank(value) && !LABEL.test(key))
    .map(([key]) => key)
}

/** The fields of an entry that have a value, and no effect on the Connection. */
export function unreadFields(entry: unknown, kind: Target['type'], readTimeout: boolean): string[] {
  if (!isJsonObject(entry)) return []
  const isRead = (key: string): boolean =>
    Object.hasOwn(entryFields.shape, key) &&
    !OTHER_KIND[kind].includes(key) &&
    (readTimeout || !key.includes('timeout')) &&
    (!/^o?auth$/.test(key) || isJsonObject(entry[key]))
  const ofOauth = (kind === 'http' ? ['oauth', 'auth'] : []).flatMap((key) =>
    givenKeys(entry[key])
      .filter((inner) => !Object.values(OAUTH_FIELDS).flat().includes(inner))
      .map((inner) => `${key}.${inner}`),
  )
  return [...givenKeys(entry).filter((key) => !isRead(key)), ...ofOauth]
}
