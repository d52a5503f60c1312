import { hash, randomUUID } from 'node:crypto'
import { Ajv2020 } from 'ajv/dist/2020.js'
import { exportJWK, generateKeyPair, SignJWT } from 'jose'
import { openApiDocument } from '../../../../src/main/server/catalog-api/openapi.ts'
import { send } from '../../../support/runtime.ts'

const DOCUMENT = openApiDocument('http://127.0.0.1')
const ajv = new Ajv2020({ strict: false, validateFormats: false }).addSchema(DOCUMENT, 'api')

/** Throws unless the OpenAPI document describes this answer: its status, type and body. */
function holdToDocument(url, { status, headers, body }) {
  const { pathname } = new URL(url)
  const [, route] = Object.entries(DOCUMENT.paths).find(([path]) =>
    new RegExp(`^${path.replaceAll(/\{\w+\}/g, '[^/]+')}$`).test(pathname),
  )
  const { schema } = route.get.responses[status].content[headers['content-type']]
  if (!ajv.validate(`api${schema.$ref}`, body)) throw new Error(ajv.errorsText())
}

/** A script with its own key and a token. Each answer that it gets is held to the document. */
export async function apiCaller(
  runtime,
  permissions = ['tools:read_catalog', 'agent:read'],
  alg = 'ES256',
) {
  const keys = await generateKeyPair(alg, { extractable: true })
  const jwk = await exportJWK(keys.publicKey)
  const issued = await runtime.invoke('apiTokens.issue', {
    jwk_json: JSON.stringify(jwk),
    permissions,
  })
  const base = `${runtime.url}/tenants/${issued.tenant_id}`

  function proof(
    url,
    { token = issued.access_token, claims = {}, header = {}, key = keys.privateKey } = {},
  ) {
    const iat = Math.floor(runtime.clock.now() / 1000)
    const ath = hash('sha256', token, 'base64url')
    return new SignJWT({
      jti: randomUUID(),
      htm: 'GET',
      htu: url.split('?')[0],
      iat,
      ath,
      ...claims,
    })
      .setProtectedHeader({ typ: 'dpop+jwt', alg, jwk, ...header })
      .sign(key)
  }

  /** `path` is under the Tenant, unless it is a whole URL. `changes` alter the proof or headers. */
  async function get(path, changes = {}) {
    const url = path.startsWith('http') ? path : base + path
    const authorization = `DPoP ${changes.token ?? issued.access_token}`
    const all = Object.entries({
      authorization,
      dpop: await proof(url, changes),
      ...changes.headers,
    })
    const answer = await send(url, {
      headers: Object.fromEntries(all.filter(([, value]) => value)),
    })
    holdToDocument(url, answer)
    return answer
  }

  /** The items of every page. `between` runs after each page but the last. */
  async function all(path, between = async () => {}) {
    const items = []
    for (let cursor = ''; ;) {
      const { body } = await get(path + cursor)
      items.push(...(body.tools ?? body.sources))
      if (body.next_cursor === null) return items
      cursor = `&cursor=${body.next_cursor}`
      await between(items)
    }
  }

  return { token: issued.access_token, issued, keys, jwk, base, proof, get, all }
}
