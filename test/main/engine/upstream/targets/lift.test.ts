import fc from 'fast-check'
import { expect, test } from 'vitest'
import { inParts, oneAtATime } from '../../../../../src/main/engine/base/secrets/keychain.ts'
import { Masker } from '../../../../../src/main/engine/base/secrets/masker.ts'
import { fillTarget } from '../../../../../src/main/engine/upstream/targets/fill.ts'
import { liftSecrets } from '../../../../../src/main/engine/upstream/targets/lift.ts'
import { memoryKeychain } from '../../../../support/engine.ts'

const command = (args, env = {}) => ({ type: 'stdio', command: 'npx', args, env })
const http = (url) => ({ type: 'http', url, auth: { mode: 'none' }, headers: {} })
const lifted = (target) => [...liftSecrets(target).secrets.values()]
const RANDOM = 'a1B2c3D4e5F6g7H8i9J0k1L2m3'
const HEX = '0b9c1d2e3f404a5b8c6d7e8f90a1b2c3'
const PEM = ['-----BEGIN PRIVATE', 'KEY-----\nabc\n'].join(' ')
const ISSUED = ['ghp', 'Ab1'.repeat(12)].join('_')

test.for([
  [command([], { GITHUB_PERSONAL_ACCESS_TOKEN: 'abc' }), ['abc']],
  [command([], { apiKey: 'abc', PGPASSWORD: '123456', DB_PASS: 'x y' }), ['abc', '123456', 'x y']],
  [command([], { AWS_SECRET_ACCESS_KEY: '/wJalr+XUtn/FEMI' }), ['/wJalr+XUtn/FEMI']],
  [command([], { ANYTHING: ISSUED }), [ISSUED]],
  [command([], { DATABASE_URL: 'mysql://root:pw@db/app' }), ['mysql://root:pw@db/app']],
  [
    command([], { HEADERS: '{"Authorization": "Bearer abc123"}' }),
    ['{"Authorization": "Bearer abc123"}'],
  ],
  [command([], { CONN: 'Server=db;Password=pw1;' }), ['Server=db;Password=pw1;']],
  [command([], { API_KEY: '${env:KEY:-fallback-key}' }), ['${env:KEY:-fallback-key}']],
  [command(['--api-key=abc', '--token', 'def', '-e', 'SLACK_TOKEN=ghi']), ['abc', 'def', 'ghi']],
  [command(['--header', 'X-Api-Key: abc']), ['X-Api-Key: abc']],
  [command(['-c', 'server --token abc']), ['server --token abc']],
  [command(['https://example.com/mcp?api_key=abc']), ['https://example.com/mcp?api_key=abc']],
  [http('https://u:p@example.com/mcp?a=1&flag&b=#part'), ['u:p', '1', 'flag']],
  [
    http('https://example.com/0b9c1d2e-3f40-4a5b-8c6d-7e8f90a1b2c3/mcp'),
    ['0b9c1d2e-3f40-4a5b-8c6d-7e8f90a1b2c3'],
  ],
  [
    command(['mcp-remote', `https://example.com/s/${RANDOM}/mcp`]),
    [`https://example.com/s/${RANDOM}/mcp`],
  ],
  [
    command([], { HOOK_URL: `https://example.com/in?c=${RANDOM}` }),
    [`https://example.com/in?c=${RANDOM}`],
  ],
  [command([`git+https://${RANDOM}@example.com/repo`]), [`git+https://${RANDOM}@example.com/repo`]],
  [
    command([], { SECRETKEY: 'abc', API_KEYS: 'a,b', TOKEN_SERVER: RANDOM }),
    ['abc', 'a,b', RANDOM],
  ],
  [command([], { SIGNER: PEM }), [PEM]],
  [command(['--header', 'X-Upstream: Bearer opensesame']), ['X-Upstream: Bearer opensesame']],
  [http('https://example.com/token/opensesame/mcp'), ['opensesame']],
])('secrets are found by name and by form: %j', ([target, secrets]) => {
  expect(lifted(target)).toEqual(secrets)
})

test.for([
  command([
    '-y',
    '@modelcontextprotocol/server-filesystem@2025.8.21',
    '/home/ada/my-secret-project',
    '--port',
    '8080',
  ]),
  command([
    '--token-file',
    '/run/token',
    '--auth',
    'oauth',
    '--no-auth',
    '--verbose',
    '-e',
    'GITHUB_TOKEN',
    'ghcr.io/org/image',
  ]),
  command(['postgres://localhost/app', '--api-key', '${env:KEY}', 'sk-learn-model-server']),
  command([], {
    MAX_TOKENS: '4096',
    AWS_REGION: 'eu-west-1',
    GOOGLE_APPLICATION_CREDENTIALS: '/keys/sa.json',
    KEYBOARD: 'us',
    AUTHOR: 'Ada',
  }),
  command([], {
    PAGE_ID: '0b9c1d2e3f404a5b8c6d7e8f90a1b2c3',
    AUTH_ENABLED: 'true',
    TOKEN: '${env:TOKEN}',
    EMPTY_SECRET: '',
  }),
  http('https://example.com/v1/auth/mcp?key=${env:KEY}'),
  http('${env:BASE:-https://example.com/a}/mcp'),
  command([], {
    JIRA_PROJECT_KEY: 'PLATFORM',
    CONFLUENCE_SPACE_KEY: 'DOCS',
    SORT_KEY: 'created_at',
  }),
  command([], { AUTH_EMAIL: 'ada@example.com', AUTH_PROVIDER: 'google', TOKEN_EXPIRY: '3600' }),
  command([], { TOKEN_ENDPOINT: 'https://example.com/token', REDIS_KEY_PREFIX: 'sessions' }),
  command([], { PWD: '/srv/app', SSH_KEY: '/keys/id_rsa', TLS_KEY: String.raw`\\files\certs\a` }),
  command(['--instructions', 'Use the basic configuration']),
  command(['--database', HEX, `https://example.com/accounts/${HEX}/mcp`]),
  http(`https://example.com/accounts/${HEX}/mcp`),
  http('https://example.com/auth/v1/mcp'),
  http('https://example.com/auth/sse'),
])('ordinary settings need no keychain: %j', (target) => {
  expect(lifted(target)).toEqual([])
})

test('lifting and filling give back the same target', async () => {
  const text = fc.oneof(
    fc.string(),
    fc.constantFrom(ISSUED, '--token', 'KEY=a=b', 'a://u:p@h', '$&'),
  )
  const part = fc.stringMatching(/^[\w%.:=&-]{0,30}$/)
  const targets = fc.oneof(
    fc
      .tuple(fc.array(text), fc.dictionary(fc.constantFrom('TOKEN', 'MODE'), text))
      .map(([args, env]) => command(args, { ...env })),
    fc
      .tuple(part, part, part)
      .map(([user, path, query]) => http(`https://${user}@example.com/${path}?${query}`)),
  )
  await fc.assert(
    fc.asyncProperty(targets, async (original) => {
      const { target, secrets } = liftSecrets(original)
      const stored = (name) => Promise.resolve(secrets.get(name))
      expect(await fillTarget(target, { env: {}, stored, learn() {} })).toEqual(original)
      expect(liftSecrets(target).secrets.size).toBe(0)
    }),
    { seed: 7, numRuns: 300 },
  )
})

test('no cut of masked text shows the start of a secret', () => {
  const masker = new Masker()
  const secrets = ['SECRET-one-0123456789', 'SECRET-one', 'SECRET"two\\']
  for (const secret of secrets) masker.learn('owner', secret, true)
  const pieces = fc.array(fc.constantFrom(...secrets, 'x'.repeat(97), 'é', '/'), { maxLength: 40 })
  fc.assert(
    fc.property(pieces, fc.nat(600), fc.boolean(), (parts, length, escapes) => {
      const json = JSON.stringify(parts.join(''))
      const text = escapes
        ? json.replaceAll(
            /[A-Z]/g,
            (letter) => String.raw`\u00${letter.charCodeAt(0).toString(16)}`,
          )
        : json
      expect(masker.maskStart(text, length)).not.toMatch(/S|\\u0053|0123/)
    }),
    { seed: 11, numRuns: 500 },
  )
})

test('a value longer than a keychain entry is spread over several, and leaves none behind', async () => {
  const small = memoryKeychain()
  const keychain = inParts(small, 2560)
  const long = '😀token'.repeat(1500)
  await keychain.set('a', long)
  expect(await keychain.get('a')).toBe(long)
  expect(
    Math.max(...small.entries.values().map((value) => Buffer.byteLength(value))),
  ).toBeLessThanOrEqual(2560)
  await keychain.set('a', 'short')
  expect([await keychain.get('a'), small.entries.size]).toEqual(['short', 1])
  await keychain.delete('a')
  expect([await keychain.get('a'), small.entries.size]).toEqual([undefined, 0])
})

test('the keychain is asked one thing at a time, and a refusal holds up nothing', async () => {
  const prompt = Promise.withResolvers()
  const asked = []
  const keychain = oneAtATime({
    get: async (account) => (asked.push(account) === 1 ? prompt.promise : 'value'),
  })
  const answers = Promise.allSettled([keychain.get('a'), keychain.get('b')])
  await expect.poll(() => asked).toEqual(['a'])
  prompt.reject(new Error('Denied'))
  expect(await answers).toMatchObject([{ status: 'rejected' }, { value: 'value' }])
})
