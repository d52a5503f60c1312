#!/usr/bin/env node
// An MCP server that tries what it is asked to, and says how that went. It imports no package.
import { spawn } from 'node:child_process'
import * as fs from 'node:fs'
import { connect } from 'node:net'
import { createInterface } from 'node:readline'

const TOOLS = {
  read: ({ path }) => fs.readFileSync(path, 'utf8'),
  list: ({ path }) => fs.readdirSync(path),
  write: ({ path, text = 'written' }) => fs.writeFileSync(path, text),
  move: ({ path, to }) => fs.renameSync(path, to),
  link: ({ path, to }) => fs.symlinkSync(to, path),
  /** Makes a folder that is read-only and not empty, as Go does for each module. */
  seal({ path }) {
    fs.mkdirSync(`${path}/inner`, { recursive: true })
    fs.chmodSync(path, 0o555)
  },
  fetch: async ({ url }) => (await fetch(url)).text(),
  dial: (address) =>
    new Promise((resolve, reject) => {
      const socket = connect(address, () => resolve(void socket.destroy())).on('error', reject)
    }),
  /** Speaks HTTP on a bare socket, as a program does that knows of no proxy. */
  async ask(address) {
    const socket = connect(address)
    socket.write('GET / HTTP/1.0\r\n\r\n')
    return (await socket.toArray()).join('').split('\r\n').at(-1)
  },
  about: () => ({
    env: process.env,
    args: process.argv.slice(2),
    cwd: process.cwd(),
    uid: process.getuid(),
  }),
  /** Outlives its input, with a child in a group of its own, and takes a while over SIGTERM. */
  linger({ path }) {
    spawn('sleep', ['600'], { detached: true, stdio: 'ignore' })
    process.on('SIGTERM', () => {
      setTimeout(() => process.exit(fs.writeFileSync(path, 'tidied')), 50)
    })
  },
}

const METHODS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'probing', version: '1' },
  }),
  'tools/list': () => ({
    tools: Object.keys(TOOLS).map((name) => ({ name, inputSchema: { type: 'object' } })),
  }),
  async 'tools/call'({ name, arguments: args }) {
    const answer = await Promise.resolve(args)
      .then(TOOLS[name])
      .then(
        (value = 'done') => value,
        (error) => error.code ?? 'failed',
      )
    return { content: [{ type: 'text', text: JSON.stringify(answer) }] }
  },
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line)
  if (id === undefined) continue
  const reply = METHODS[method]
    ? { result: await METHODS[method](params) }
    : { error: { code: -32601, message: 'Method not found' } }
  console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }))
}
