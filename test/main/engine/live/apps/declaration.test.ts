import { expect, test } from 'vitest'
import { readDeclaration } from '../../../../../src/main/engine/live/apps/declaration.ts'
import { headersOf } from '../../../../../src/main/engine/live/apps/policy.ts'

const LOCAL = { loopback: true, privateNetwork: true, ownPort: 7411 }
const REMOTE = { loopback: false, privateNetwork: false, ownPort: 7411 }

const declaring = (domain, reach = LOCAL) =>
  readDeclaration({ csp: { connectDomains: [domain] } }, reach)

test.for([
  ['https://api.example.com/', 'https://api.example.com'],
  ['HTTPS://API.Example.com:443', 'https://api.example.com'],
  ['cdn.example.com', 'https://cdn.example.com'],
  ['https://*.example.com', 'https://*.example.com'],
  ['wss://live.example.com:8443', 'wss://live.example.com:8443'],
  ['https://cdn.example.com/lib@1/', 'https://cdn.example.com/lib@1/'],
  ['http://localhost:5173', 'http://localhost:5173'],
])('%s is accepted as %s', ([declared, domain]) => {
  expect(declaring(declared)).toMatchObject({ domains: { connectDomains: [domain] }, refused: [] })
})

test.for([
  'https://example.com; script-src *',
  'https://example.com https://example.org',
  'https://example.com,default-src',
  'https://example.com\r\nset-cookie: a',
  'https://example.com/"',
  'https://user@example.com',
  "'unsafe-eval'",
  '*',
  'https:',
  'https://*',
  'https://*.com',
  'data:',
  'toolwatch://app',
  'toolwatch-app://other',
  'http://localhost:*',
  'http://localhost:7411',
  'http://127.1:07411',
  'ws://*.example.com:7411',
  'http://example.com:99999',
  '',
  7,
  null,
])('%j is refused, with a reason', (declared) => {
  expect(declaring(declared)).toMatchObject({
    domains: { connectDomains: [] },
    refused: [{ why: expect.any(String) }],
  })
})

test.for(['http://localhost:5173', 'https://127.1', 'https://10.0.0.1', 'http://example.com'])(
  'a remote server’s App does not get %s',
  (declared) => {
    expect(declaring(declared, REMOTE).domains.connectDomains).toEqual([])
    expect(declaring(declared, LOCAL).domains.connectDomains).toHaveLength(1)
  },
)

test.for([
  ['app', "frame-src 'none'", "frame-ancestors 'self' toolwatch://app"],
  ['proxy', "frame-src 'self'", 'frame-ancestors toolwatch://app'],
])('with nothing declared, the %s gets no network, foreign frame or form', ([page, ...frames]) => {
  const headers = headersOf(readDeclaration({}, LOCAL), page, ['toolwatch://app'])
  expect(headers['content-security-policy'].split('; ')).toEqual(
    expect.arrayContaining([
      "default-src 'none'",
      "script-src 'unsafe-inline' 'self'",
      "connect-src 'none'",
      "form-action 'none'",
      ...frames,
    ]),
  )
})

test('a list that is too long or no list, and the camera, are named as refused', () => {
  const frameDomains = Array.from({ length: 1000 }, (_, at) => `https://${at}.example.com`)
  const csp = { connectDomains: 'https://example.com', frameDomains }
  const read = readDeclaration({ csp, permissions: { camera: {}, clipboardWrite: {} } }, LOCAL)
  expect(read.refused.map(({ declared }) => declared)).toEqual([
    'connectDomains',
    'frameDomains',
    'camera',
  ])
  expect(read.domains.frameDomains).toHaveLength(32)
  expect(read.clipboard_write).toBe(true)
})
