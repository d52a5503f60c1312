import fc from 'fast-check'
import { expect, test } from 'vitest'
import { fillTarget } from '../../../src/main/engine/upstream/targets/fill.ts'
import { liftSecrets, maskedTarget } from '../../../src/shared/targets/lift.ts'

const command = (args, env = {}) => ({ type: 'stdio', command: 'npx', args, env })
const http = (url) => ({ type: 'http', url, auth: { mode: 'none' }, headers: {} })
const lifted = (target) => [...liftSecrets(target).secrets.values()].map(({ value }) => value)
const RANDOM = 'a1B2c3D4e5F6g7H8i9J0k1L2m3'
const HEX = '0b9c1d2e3f404a5b8c6d7e8f90a1b2c3'
const PEM = ['-----BEGIN PRIVATE', 'KEY-----\nabc\n'].join(' ')
const ISSUED = ['ghp', 'Ab1'.repeat(12)].join('_')

test.for([
  [command([], { GITHUB_PERSONAL_ACCESS_TOKEN: 'abc' }), ['abc']],
  [command([], { apiKey: 'abc', PGPASSWORD: '123456', DB_PASS: 'x y' }), ['abc', '123456', 'x y']],
  [command([], { AWS_SECRET_ACCESS_KEY: '/wJalr+XUtn/FEMI' }), ['/wJalr+XUtn/FEMI']],
  [command(['--password', '123']), ['123']],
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
  [http('https://u:p@example.com/mcp?a=1&flag&k=x7Gq2mZ&b=#part'), ['u:p', 'x7Gq2mZ']],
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
  http('https://example.com/auth/v1/mcp'),
  http('https://example.com/auth/sse'),
])('ordinary settings need no keychain: %j', (target) => {
  expect(lifted(target)).toEqual([])
})

/** A command line as a README gives it, with variables in front. */
function line(text) {
  const words = text.match(/"[^"]*"|\S+/g).map((word) => word.replaceAll('"', ''))
  const at = words.findIndex((word) => !/^\w+=/.test(word))
  const env = Object.fromEntries(words.slice(0, at).map((word) => word.split(/=(.*)/s, 2)))
  return { type: 'stdio', command: words[at], args: words.slice(at + 1), env }
}

const FORMS = [
  ['mysql-mcp -u root -p %', 'doubtful'],
  ['mysql-mcp -uroot -p%', 'doubtful'],
  ['redis-mcp -a %', 'doubtful'],
  ['sqlcmd-mcp -U sa -P %', 'doubtful'],
  ['ldap-mcp -w %', 'doubtful'],
  ['sqlcmd-mcp -P%', 'doubtful'],
  ['AUTH_HEADER=% server', 'doubtful'],
  ['server --pin %', 'doubtful'],
  ['server --license %', 'doubtful'],
  ['HMAC_SALT=% server', 'doubtful'],
  ['SESSION=% server', 'doubtful'],
  ['server --header "X-Tenant: %"', 'doubtful'],
  ['server app/%@db:1521/orcl', 'doubtful'],
  ['sh -c "cd /srv && mysql-mcp -p %"', 'doubtful'],
  ['server -u admin:%', 'recognised'],
  ['server --user=admin:%', 'recognised'],
  ['sh -c "curl -u admin:% https://example.com"', 'recognised'],
  ['DBPASS=% server', 'recognised'],
  ['API_KEY2=% server', 'recognised'],
  ['PGPASS=% server', 'recognised'],
  ['MYSQL_PWD=% server', 'recognised'],
  ['NEO4J_AUTH=neo4j/% server', 'recognised'],
  ['server root:%@tcp(db:3306)/app', 'recognised'],
  ['server jdbc:oracle:thin:app/%@db:1521/orcl', 'recognised'],
  ['server jdbc:postgresql://db/app?user=app&password=%', 'recognised'],
  ['server redis://:%@localhost:6379', 'recognised'],
  ['server "Server=db;User Id=sa;Pwd=%"', 'recognised'],
  ['server "host=db user=app password=%"', 'recognised'],
  ['server --header "Authorization: Token %"', 'recognised'],
  ['server "--header=Authorization: ApiKey %"', 'recognised'],
  ['server --password %=x', 'recognised'],
  ['java -Ddb.password=% -jar server.jar', 'recognised'],
  ['docker run -e DBPASS=% mcp/mysql', 'recognised'],
]

test.for(FORMS)('the password in `%s` is taken out, even as a plain word', ([form, secrecy]) => {
  for (const password of ['swordfish', 'Tr0ub4dor!3', '20481632']) {
    const target = line(form.replace('%', password))
    const { target: stored, secrets } = liftSecrets(target)
    expect(JSON.stringify([stored, maskedTarget(target)])).not.toContain(password)
    expect(secrets.values().find(({ value }) => value.includes(password)).secrecy).toBe(secrecy)
  }
})

test.for([
  line('server hunter22x'),
  line('ANYTHING=Summer2024 server'),
  line('"WORDS=correct horse battery staple" server'),
  line('server admin:hunter22x'),
  line('server admin:1234'),
  line('server qwhzkfpdlxmvbrtn'),
  line('server ABCD-EFGH-IJKL-MNOP'),
  line(`PAGE_ID=${HEX} server`),
  line(`server --database ${HEX}`),
  line('server https://example.com/hooks/x7Gq2mZ'),
  http(`https://example.com/accounts/${HEX}/mcp`),
  http('${env:BASE}/x7Gq2mZ/mcp'),
  { ...http('https://example.com/mcp'), headers: { 'X-Team': 'sales' } },
])('a value that is neither recognised nor plainly harmless is doubtful: %j', (target) => {
  expect([...liftSecrets(target).secrets.values()]).toMatchObject([{ secrecy: 'doubtful' }])
})

test.for([
  'npx -y @modelcontextprotocol/server-filesystem /Users/ada/Desktop "/Volumes/My Disk" . ~/src',
  'npx -y @upstash/context7-mcp@latest --transport stdio',
  'npx @playwright/mcp@latest --browser chrome --headless --caps vision,pdf --port 8931',
  'npx -y mcp-remote https://mcp.linear.app/sse --header Authorization:${env:AUTH}',
  'npx -y n8n4u',
  'npx -p @scope/pkg server',
  'npx -y @modelcontextprotocol/server-postgres postgresql://app@localhost:5432/mydb?sslmode=disable',
  'uvx mcp-server-time --local-timezone=America/New_York',
  'uvx --python 3.12 mcp-server-sqlite==0.6.2 --db-path test.db',
  'uvx --from git+https://github.com/oraios/serena serena start-mcp-server --context ide-assistant',
  'AWS_PROFILE=default AWS_REGION=us-east-1 FASTMCP_LOG_LEVEL=ERROR uvx awslabs.aws-documentation-mcp-server@latest',
  'uv --directory /opt/weather run --with mcp[cli] weather.py',
  'python3 -u -m mcp_server_fetch --ignore-robots-txt',
  'node --max-old-space-size=4096 build/index.js',
  'docker run -i --rm -e GITHUB_PERSONAL_ACCESS_TOKEN -e GITHUB_TOOLSETS=repos,issues ghcr.io/github/github-mcp-server',
  'docker run -it --init --pull=always -p 8080:80 -v claude-memory:/app/dist -u 1000:1000 mcp/memory:1.2',
  'docker run --mount type=bind,src=/Users/ada/Desktop,dst=/projects/Desktop,ro mcp/filesystem /projects',
  'docker run --network host -v /var/run/docker.sock:/var/run/docker.sock:ro mcr.microsoft.com/playwright/mcp node:22-slim',
  'MYSQL_HOST=127.0.0.1 MYSQL_PORT=3306 MYSQL_USER=root MYSQL_DB=shop_prod server -h db.internal -t stdio',
  'JIRA_URL=https://acme.atlassian.net JIRA_USERNAME=ada@acme.com MODEL=gpt-4o-mini LANG=en_US.UTF-8 server',
  'PATH=/usr/local/bin:/usr/bin:/bin NODE_ENV=production DEBUG=* server sqlite:///data/app.db',
  String.raw`cmd /c npx -y firecrawl-mcp C:\Users\ada\Projects`,
  'java -Xmx512m -Dspring.profiles.active=dev -jar target/server-1.0.jar',
  'bash -c "cd /srv/app && exec node server.js --port 3000"',
])('`%s` stays readable', (text) => {
  expect(lifted(line(text))).toEqual([])
})

test('the user’s marks overrule the rule, and only those that say “plain” are stored', () => {
  const marks = { secret_values: ['--mode=fast', 'sesame'], plain_values: [HEX, 'gone'] }
  const { target, secrets } = liftSecrets({
    ...command(['--mode=fast', '/srv/sesame/data'], { PAGE_ID: HEX }),
    ...marks,
  })
  expect(target).toEqual({
    ...command(['--mode=‹secret-1›', '/srv/‹secret-2›/data'], { PAGE_ID: HEX }),
    plain_values: [HEX],
  })
  expect([...secrets.values()]).toEqual([
    { value: 'fast', secrecy: 'marked' },
    { value: 'sesame', secrecy: 'marked' },
  ])
})

test('a token field cannot be marked as plain', () => {
  const auth = { mode: 'bearer', token: 'abc' }
  expect(lifted({ ...http('https://example.com'), auth, plain_values: ['abc'] })).toEqual(['abc'])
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
      const stored = (name) => Promise.resolve(secrets.get(name).value)
      expect(await fillTarget(target, { env: {}, stored, learn() {} })).toEqual(original)
      expect(liftSecrets(target).secrets.size).toBe(0)
    }),
    { seed: 7, numRuns: 300 },
  )
})

test('“basic” in a sentence is not taken for a credential', () => {
  const { secrets } = liftSecrets(command(['--instructions', 'Use the basic configuration']))
  expect([...secrets.values()]).toMatchObject([{ secrecy: 'doubtful' }])
})
