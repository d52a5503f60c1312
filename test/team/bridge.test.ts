import { X509Certificate } from 'node:crypto'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { PassThrough } from 'node:stream'
import { createServer } from 'node:tls'
import { expect, onTestFinished, test, vi } from 'vitest'
import { ClientOutput } from '../../src/cli/bridge/client-output.ts'
import { Relay } from '../../src/cli/bridge/relay.ts'
import { teamWay } from '../../src/cli/bridge/team-way.ts'
import {
  BEAT_MS,
  keepPulse,
  LAPSE_MS,
  SILENT_BEATS,
} from '../../src/main/server/gateway/bridge/pulse.ts'
import { openBridge } from '../support/bridge.ts'
import { testCli } from '../support/cli.ts'
import { scratchFolder } from '../support/engine.ts'
import { selfSignedCertificate } from '../support/mcp-server/certificate.ts'
import { network, stranger, teamEngine } from '../support/member.ts'
import { waitFor } from '../support/waiting.ts'

class WatchedOutput extends ClientOutput {
  sockets = []

  override follow(socket, read) {
    this.sockets.push(socket)
    super.follow(socket, read)
  }
}

/** A bridge in this process. `call` gives the text of a Call's answer. */
function bridgeTo({ url, fingerprint, token }, source = 'Shop') {
  const stdout = new PassThrough()
  const answers = new Map()
  createInterface({ input: stdout }).on('line', (line) => {
    const { id, result, error } = JSON.parse(line)
    answers.get(id)?.(result?.content[0].text ?? error.message)
  })
  const output = new WatchedOutput(stdout)
  const relay = new Relay(teamWay({ url, fingerprint }, token, source), output)
  onTestFinished(() => relay.finish())
  const call = (name, values = {}) =>
    new Promise((resolve) => {
      const id = answers.set(answers.size + 1, resolve).size
      const params = { name, arguments: values }
      relay.receive(JSON.stringify({ jsonrpc: '2.0', id, method: 'tools/call', params }))
      relay.flush()
    })
  return { call, sockets: output.sockets }
}

function fakeBeats(more = []) {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval', ...more] })
  onTestFinished(() => vi.useRealTimers())
  return (count) => vi.advanceTimersByTime(count * BEAT_MS)
}

test('another certificate is sent nothing, also after the right one was at that address', async () => {
  const team = await teamEngine()
  const [way, other] = [await network(team.url), await stranger()]
  const { call, sockets } = bridgeTo({ ...team, url: way.url })
  expect(await call('echo', { n: 1 })).toBe('{"n":1}')
  way.leadTo(other.url)
  await new Promise((resolve) => sockets[0].on('close', resolve))

  const { fingerprint256: shown } = new X509Certificate(other.certificate)
  expect(await call('echo', { n: 2 })).toMatch(`the expected fingerprint, but ${shown}`)
  await expect.poll(() => other.seen.closed).toBeGreaterThan(0)
  expect(other.seen.text).toBe('')

  way.leadTo(team.url)
  await expect.poll(() => sockets.length).toBe(2)
  expect(await call('echo', { n: 3 })).toBe('{"n":3}')
  expect(sockets[1].isSessionReused()).toBe(false)
})

test('when the network falls silent both ends give up, and the running Call is not sent again', async () => {
  const team = await teamEngine()
  const way = await network(team.url)
  const beat = fakeBeats()
  const { call, sockets } = bridgeTo({ ...team, url: way.url })
  const held = call('hold')
  // Not `expect.poll`, which moves fake timers on.
  while (team.shop.calls.length === 0) await new Promise(setImmediate)
  beat(1)
  expect(String((await once(sockets[0], 'data'))[0])).toBe('\n')

  const { sessions } = team.runtime.services()
  expect(sessions.all()).toHaveLength(1)
  way.cut()
  await waitFor(() => {
    beat(1)
    expect([sockets[0].destroyed, sessions.all()]).toEqual([true, []])
  })
  vi.useRealTimers()
  expect(await held).toMatch('The Tool may have run')
  way.leadTo(team.url)
  expect(await call('echo', { n: 1 })).toBe('{"n":1}')
  expect(team.shop.calls.map(({ name }) => name)).toEqual(['hold', 'echo'])
})

test('the first Call after a sleep goes over a new connection, though the old one looks open', async () => {
  const team = await teamEngine()
  const way = await network(team.url)
  const beat = fakeBeats(['Date'])
  const { call, sockets } = bridgeTo({ ...team, url: way.url })
  expect(await call('echo', { n: 1 })).toBe('{"n":1}')

  way.cut()
  vi.setSystemTime(Date.now() + LAPSE_MS + 1)
  const first = call('echo', { n: 2 })
  beat(1)
  way.leadTo(team.url)

  expect(await first).toBe('{"n":2}')
  expect([sockets.length, team.shop.calls.length]).toEqual([2, 2])
})

test('only silence ends a connection: not a long quiet Call, nor our own pause in reading', async () => {
  const beat = fakeBeats()
  const socket = new PassThrough()
  keepPulse(socket, 'bridge', () => {})
  for (let round = 0; round < 3; round++) {
    beat(SILENT_BEATS.bridge)
    const heard = once(socket, 'data')
    socket.write('\n')
    await heard
  }
  socket.pause()
  beat(100)
  expect(socket.destroyed).toBe(false)
  socket.resume()
  beat(SILENT_BEATS.bridge + 1)
  expect(socket.destroyed).toBe(true)
})

test('a refused token, an unassigned Source and an engine that is away each say what to do', async () => {
  const team = await teamEngine()
  const way = await network(undefined)
  expect(await bridgeTo({ ...team, token: 'twa_old' }).call('echo')).toMatch(/rotated.*new invite/)
  expect(await bridgeTo(team, 'Other').call('echo')).toMatch('Ask the team’s admin to assign it')
  expect(await bridgeTo({ ...team, url: way.url }).call('echo')).toMatch(
    `nothing was sent. The team’s Toolwatch at ${way.url} is away.`,
  )
})

test('the bridge tells a team nothing of its folder or variables', async () => {
  const { tls } = selfSignedCertificate(scratchFolder())
  let sent = ''
  const server = createServer(tls, (socket) => {
    socket.on('error', () => {}).on('data', (chunk) => (sent += chunk))
    socket.once('data', () => socket.write('HTTP/1.1 101 Switching Protocols\r\n\r\n'))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  await using cli = testCli()
  const url = `https://127.0.0.1:${server.address().port}/mcp`
  const args = ['--fingerprint', new X509Certificate(tls.cert).fingerprint256, '--url', url]
  openBridge({ cli, token: 'twa_token' }, { args })

  await expect.poll(() => sent).toContain('"initialize"')
  const [hello] = sent.split('\r\n\r\n')[1].split('\n')
  expect(JSON.parse(hello)).toEqual({ key: expect.any(String), pulse: true })
  expect(sent).not.toContain(cli.scratch)
})

const PIN = ['--fingerprint', 'ab'.repeat(32)]

test.for<[string[], string]>([
  [['--url', 'https://team.invalid'], '--url and --fingerprint go together'],
  [['--url', 'http://team.invalid', ...PIN], 'https://HOST:PORT'],
  [['--url', 'https://team.invalid', '--fingerprint', 'abc'], '64 hex digits'],
  [['--url', 'https://team.invalid', ...PIN, '--source', 'a', '--', 'b'], 'take no arguments'],
])('bridge %j is wrong usage', async ([args, message]) => {
  await using cli = testCli({ env: { TOOLWATCH_TOKEN: 'twa_token' } })
  expect(await cli.run(['bridge', ...args])).toMatchObject({
    exitCode: 2,
    stdout: '',
    stderr: expect.stringContaining(message),
  })
})
