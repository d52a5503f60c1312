import { describe, expect, test } from 'vitest'
import { parsePasted } from '../../../../../src/main/engine/setup/clients/read/pasted.ts'

const parse = (text) => parsePasted(text, '/home/me').connections
const one = (text) => parse(text)[0]

describe('a pasted URL', () => {
  test.each([
    ['https://mcp.linear.app/mcp', 'linear', 'https://mcp.linear.app/mcp'],
    ['  https://api.example.co.uk/v1?a=1&b=2\n', 'example', 'https://api.example.co.uk/v1?a=1&b=2'],
    ['localhost:3000/mcp', 'local', 'http://localhost:3000/mcp'],
  ])('%j is named after its host', (text, name, url) => {
    expect(one(text)).toMatchObject({ name, target: { type: 'http', url }, problems: [] })
  })
})

describe('a pasted command line', () => {
  test.each([
    ['npx -y @modelcontextprotocol/server-memory@latest', 'memory'],
    ['npx @playwright/mcp@latest', 'playwright'],
    ['uvx mcp-server-git --repository .', 'git'],
    ['/usr/bin/node /srv/weather/dist/index.js', 'weather'],
    ['docker run -i --rm -e TOKEN ghcr.io/github/github-mcp-server:1.2', 'github'],
  ])('%s is named %s', (text, name) => {
    expect(one(text).name).toBe(name)
  })

  test('keeps quoted words, takes leading variables and expands nothing', () => {
    expect(one(`$ LEVEL=2 run-it "a b" '$LITERAL' $TOKEN \\\n ~/data *.md`).target).toEqual({
      type: 'stdio',
      command: 'run-it',
      args: ['a b', '$LITERAL', '${env:TOKEN}', '/home/me/data', '*.md'],
      env: { LEVEL: '2' },
    })
  })

  test('keeps the backslashes of Windows paths', () => {
    expect(one(String.raw`"C:\Program Files\node.exe" C:\srv\a.js`).target).toMatchObject({
      command: String.raw`C:\Program Files\node.exe`,
      args: [String.raw`C:\srv\a.js`],
    })
  })

  test("reads a client's own add command", () => {
    expect(one('claude mcp add -s user files -e A=1 B=2 -- npx -y pkg -e x')).toMatchObject({
      name: 'files',
      target: { command: 'npx', args: ['-y', 'pkg', '-e', 'x'], env: { A: '1', B: '2' } },
    })
    expect(
      one('claude mcp add -t http crm https://crm.test/mcp -H "Authorization: Bearer abc"'),
    ).toMatchObject({
      name: 'crm',
      target: { url: 'https://crm.test/mcp', auth: { mode: 'bearer', token: 'abc' } },
    })
  })
})

describe('a pasted snippet', () => {
  const entry = '{ "command": "uvx", "args": ["notes", 8080], }'
  test.each([
    `{ "mcpServers": { "notes": ${entry} } }`,
    `\uFEFF// mine\r\n{ "mcp": { "servers": { "notes": ${entry} } } }`,
    `\`\`\`json\n{ "context_servers": { "notes": ${entry} } }\n\`\`\``,
    `"mcpServers": { "notes": ${entry} }`,
    `"notes": ${entry},`,
    entry,
    '[mcp_servers.notes]\ncommand = "uvx"\nargs = ["notes", "8080"]',
    '{ "notes": { "command": "uvx notes 8080" } }',
  ])('%j gives the same Connection', (text) => {
    expect(parse(text)).toEqual([
      {
        name: 'notes',
        target: { type: 'stdio', command: 'uvx', args: ['notes', '8080'], env: {} },
        problems: [],
      },
    ])
  })

  test('mcp-remote is unwrapped into its URL and headers', () => {
    const args = ['-y', 'mcp-remote', 'https://crm.test/sse', '--header', 'Authorization:${AUTH}']
    const text = JSON.stringify({ command: 'npx', args, env: { AUTH: 'Bearer abc' } })
    expect(one(text).target).toMatchObject({
      url: 'https://crm.test/sse',
      auth: { mode: 'bearer', token: 'abc' },
    })
  })

  test('a value that only the client knows is flagged', () => {
    const { target, problems } = one(`{
      "inputs": [{ "id": "key", "description": "Your API key" }],
      "servers": { "a": { "command": "a", "env": { "KEY": "\${input:key}", "B": "\${B:-1}" } } } }`)
    expect(target.env).toEqual({ KEY: '${env:TOOLWATCH_INPUT_KEY}', B: '${env:B:-1}' })
    expect(problems).toEqual([expect.stringContaining('Your API key')])
  })
})

test.each([
  ['', /Paste a URL/],
  ['a | b', /without a shell/],
  ['run "open', /never closed/],
  ['ws://localhost:1/mcp', /http:\/\//],
  ['{ "theme": "dark" }', /names no server/],
  ['{\n  "a": { "command": "x" "args": [] } }', /^Line 2, column 25: comma expected/],
  ['[mcp_servers.a]\nkey = hunter2', /^Line 2, column 7: (?!.*hunter2)/s],
  ['{ "command": "a", "args": "b" }', /"args": expected a list/],
])('%j is refused with the cause', (text, message) => {
  expect(() => parse(text)).toThrow(message)
})
