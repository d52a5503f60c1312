import { generateKeyPairSync } from 'node:crypto'
import { calculateJwkThumbprint, decodeJwt, exportJWK, generateKeyPair, SignJWT } from 'jose'
import { describe, expect, test } from 'vitest'
import { signingKey } from '../../../../src/main/engine/tenant/api-tokens/signing-key.ts'
import { HOUR, timestamp } from '../../../../src/shared/time.ts'
import { testRuntime } from '../../../support/runtime.ts'
import { apiCaller } from './caller.ts'

const PATH = '/tool-sources'
const other = await generateKeyPair('ES256')
const otherJwk = await exportJWK(other.publicKey)
const secret = new Uint8Array(32)

async function setUp(alg) {
  const runtime = await testRuntime()
  const api = await apiCaller(runtime, undefined, alg)
  return { runtime, api, url: api.base + PATH, now: runtime.clock.now() / 1000 }
}

async function unsigned({ api, url }) {
  const header = Buffer.from(JSON.stringify({ typ: 'dpop+jwt', alg: 'none', jwk: api.jwk }))
  return {
    headers: { dpop: `${header.toString('base64url')}.${(await api.proof(url)).split('.')[1]}.` },
  }
}

describe('RFC 9449 section 4.3', () => {
  // Each proof is right but for one thing, and the answer has to name that thing.
  test.each([
    ['no proof', 'is missing', () => ({ headers: { dpop: undefined } })],
    [
      'two proofs',
      'exactly one header',
      async ({ api, url }) => ({ headers: { dpop: [await api.proof(url), await api.proof(url)] } }),
    ],
    ['a proof that is no JWT', 'Invalid Compact JWS', () => ({ headers: { dpop: 'proof' } })],
    ...['jti', 'htm', 'htu', 'iat', 'ath'].map((claim) => [
      `no ${claim}`,
      `lacks a valid ${claim}`,
      () => ({ claims: { [claim]: undefined } }),
    ]),
    ['another typ', '"typ"', () => ({ header: { typ: 'JWT' } })],
    ['the alg none', 'not allowed', unsigned],
    [
      'a symmetric alg',
      'not allowed',
      async () => ({ header: { alg: 'HS256', jwk: await exportJWK(secret) }, key: secret }),
    ],
    [
      'a signature by another key',
      'signature verification failed',
      () => ({ key: other.privateKey }),
    ],
    [
      'a private key in jwk',
      'must be a public key',
      async ({ api }) => ({ header: { jwk: await exportJWK(api.keys.privateKey) } }),
    ],
    ['another htm', 'htm GET', () => ({ claims: { htm: 'POST' } })],
    [
      'the htu of another route',
      'must have the htu',
      ({ url }) => ({ claims: { htu: `${url}/tools` } }),
    ],
    [
      'the htu of another origin',
      'must have the htu',
      ({ url }) => ({ claims: { htu: url.replace('http:', 'https:') } }),
    ],
    ['an iat 61 s ago', 'within 60 s', ({ now }) => ({ claims: { iat: now - 61 } })],
    ['an iat 61 s ahead', 'within 60 s', ({ now }) => ({ claims: { iat: now + 61 } })],
    ['the ath of another token', 'ath of another', () => ({ claims: { ath: 'AAAA' } })],
    [
      'a key that the token is not bound to',
      'bound to another key',
      () => ({ header: { jwk: otherJwk }, key: other.privateKey }),
    ],
  ])('refuses %s', async (_name, cause, changes) => {
    const context = await setUp()
    const { status, headers, body } = await context.api.get(PATH, await changes(context))
    expect({ status, detail: body.detail }).toEqual({
      status: 401,
      detail: expect.stringContaining(cause),
    })
    expect(headers['www-authenticate']).toMatch(/^DPoP error="invalid_(dpop_proof|token)"/)
  })

  test('accepts an iat 60 s off, and an htu that differs only in form or query', async () => {
    const { api, url, now } = await setUp()
    const htu = `${url.replace('http:', 'HTTP:').replace('/tool-', '/./%74ool-')}?limit=5#top`
    for (const claims of [{ iat: now - 60 }, { iat: now + 60 }, { htu }]) {
      expect((await api.get(`${PATH}?limit=1`, { claims })).status).toBe(200)
    }
  })

  test('refuses a proof a second time, for as long as it is in date and across a restart', async () => {
    const { runtime, api, url, now } = await setUp()
    const headers = { dpop: await api.proof(url, { claims: { iat: now + 60 } }) }
    expect((await api.get(PATH, { headers })).status).toBe(200)
    await runtime.restart()
    runtime.clock.jump(120_000)
    expect((await api.get(PATH, { headers })).body.detail).toContain('used before')
    expect((await api.get(PATH)).status).toBe(200)
  })

  test.each(['ES384', 'PS256', 'Ed25519'])('accepts %s', async (alg) => {
    expect((await (await setUp(alg)).api.get(PATH)).status).toBe(200)
  })
})

describe('a token', () => {
  test('holds acr, the permissions and the key’s thumbprint, and lasts an hour', async () => {
    const { runtime, api } = await setUp()
    expect(api.issued).toMatchObject({
      token_type: 'DPoP',
      expires_at: timestamp(runtime.clock.now() + HOUR),
    })
    expect(decodeJwt(api.token)).toMatchObject({
      acr: '2',
      permissions: ['tools:read_catalog', 'agent:read'],
      cnf: { jkt: await calculateJwkThumbprint(api.jwk) },
    })
    runtime.clock.jump(HOUR - 1)
    expect((await api.get(PATH)).status).toBe(200)
    runtime.clock.jump(1)
    expect((await api.get(PATH)).status).toBe(401)
  })

  test('is refused as a Bearer token, even with a proof', async () => {
    const { api } = await setUp()
    const { status, headers } = await api.get(PATH, {
      headers: { authorization: `Bearer ${api.token}` },
    })
    expect([status, headers['www-authenticate']]).toEqual([
      401,
      expect.stringMatching(/^DPoP algs=/),
    ])
  })

  test('is refused with a lower acr, another signature, or once revoked', async () => {
    const { runtime, api } = await setUp()
    const statusWith = async (claims, key) => {
      const jwt = new SignJWT({ ...decodeJwt(api.token), ...claims })
      const token = await jwt.setProtectedHeader({ alg: 'HS256', typ: 'at+jwt' }).sign(key)
      return (await api.get(PATH, { token })).status
    }
    const key = signingKey(runtime.home)
    expect([
      await statusWith({}, key),
      await statusWith({ acr: '1' }, key),
      await statusWith({}, secret),
    ]).toEqual([200, 401, 401])
    await runtime.invoke('apiTokens.revokeAll')
    expect((await api.get(PATH)).status).toBe(401)
  })

  test('is issued only for a public signing key and known permissions', async () => {
    const runtime = await testRuntime()
    const issue = (jwk, permissions = ['agent:read']) =>
      runtime.invoke('apiTokens.issue', {
        jwk_json: typeof jwk === 'string' ? jwk : JSON.stringify(jwk),
        permissions,
      })
    const exchange = generateKeyPairSync('x25519')
    await expect(issue(exchange.privateKey.export({ format: 'jwk' }))).rejects.toThrow(
      'only the public key',
    )
    await expect(issue(exchange.publicKey.export({ format: 'jwk' }))).rejects.toThrow(
      'Use a key on',
    )
    await expect(issue({ ...otherJwk, x: 'AAAA' })).rejects.toThrow('not a usable public key')
    await expect(issue('-----BEGIN PUBLIC KEY-----')).rejects.toThrow('one JSON Web Key')
    await expect(issue(otherJwk, ['tools:write'])).rejects.toThrow('no permission "tools:write"')
    const { id } = await runtime.invoke('agents.add', { name: 'Bot' })
    const asSaved = `\ufeff${JSON.stringify(otherJwk, null, 2)}\r\n`
    expect((await issue(asSaved, ['agent:read:Bot'])).permissions).toEqual([`agent:read:${id}`])
  })
})
