import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { delimiter, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { execa } from 'execa'
import { exercise, type Installed, json, passed } from '../package-check/exercise.ts'

const TOOL_HOST = `
import { createToolHost } from 'toolwatch/sdk'
const host = createToolHost({ url: process.argv[2], token: process.env.HOST_TOKEN })
host.tool('ping', { description: 'Answer' }, () => 'pong')
await host.start()
console.log('started')`

const TYPED_USE = `
import { createToolHost } from 'toolwatch/sdk'
import { z } from 'zod'
createToolHost({ url: '', token: '' }).tool(
  'find',
  { description: 'Find', input: z.object({ id: z.string() }) },
  // @ts-expect-error id is inferred as a string
  ({ id }) => id.toFixed(),
)`

/** The PATH of the user's own shell, with its Node rather than this checkout's. */
function usersPath(): string {
  const folders = process.env.PATH?.split(delimiter) ?? []
  return folders.filter((folder) => !folder.includes('node_modules')).join(delimiter)
}

async function firstLine(child: AsyncIterable<string>): Promise<string> {
  const { value } = await child[Symbol.asyncIterator]().next()
  return value
}

async function checkSdk(installed: Installed, url: string): Promise<void> {
  const { cwd, env } = installed
  const { token } = await json<{ token: string }>(installed, 'host', 'add', 'checker')
  await writeFile(join(cwd, 'host.mjs'), TOOL_HOST)
  const host = execa({
    cwd,
    env: { ...env, HOST_TOKEN: token },
    reject: false,
    timeout: 60_000,
  })`node host.mjs ${url}`
  try {
    assert.equal(await firstLine(host), 'started')
    const call = await json<{ outcome: string }>(installed, 'call', 'ping', '--source', 'checker')
    assert.equal(call.outcome, 'succeeded')
  } finally {
    host.kill()
    await host
  }
  await writeFile(join(cwd, 'typed.mts'), TYPED_USE)
  await execa({ cwd })`tsc --strict --noEmit --module nodenext typed.mts`
  passed('toolwatch/sdk, with its types')
}

async function checkInstall(source: string, cwd: string): Promise<void> {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('npm_'))
  const env = {
    ...Object.fromEntries(inherited),
    PATH: usersPath(),
    TOOLWATCH_HOME: join(cwd, 'data'),
  }
  const user = execa({ cwd, env, extendEnv: false })
  await mkdir(cwd)
  console.log(`${source}, on Node ${(await user`node --version`).stdout}`)
  await writeFile(join(cwd, 'package.json'), '{}')
  await user`npm install --no-audit --no-fund ${source} zod@4`
  assert.equal(existsSync(join(cwd, 'node_modules/electron')), false)
  assert.ok(existsSync(join(cwd, 'node_modules/toolwatch/dist/schema/tests.json')))

  const installed = { command: join(cwd, 'node_modules/.bin/toolwatch'), cwd, env }
  const server = user({ reject: false })`${installed.command} serve --port 0 --json`
  try {
    const { url } = JSON.parse(await firstLine(server))
    const script = /src="([^"]+\.js)"/.exec(await (await fetch(url)).text())?.[1]
    assert.ok(script && (await fetch(new URL(script, url))).ok)
    passed('toolwatch serve, with its dashboard')
    await exercise(installed)
    await checkSdk(installed, url)
  } finally {
    server.kill()
    await server
  }
}

/** Installs the npm package outside the checkout, from a tarball and from the last commit. */
export default async function checkPackage(): Promise<void> {
  const scratch = await mkdtemp(join(tmpdir(), 'toolwatch-package-'))
  try {
    const { stdout } = await execa({ lines: true })`npm pack --silent --pack-destination ${scratch}`
    await checkInstall(join(scratch, stdout.at(-1) ?? ''), join(scratch, 'from-tarball'))
    const commit = (await execa`git rev-parse HEAD`).stdout
    await checkInstall(`git+${pathToFileURL('.').href}#${commit}`, join(scratch, 'from-git'))
  } finally {
    await rm(scratch, { recursive: true, force: true })
  }
}
