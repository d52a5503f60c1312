import { expect, test } from 'vitest'
import { testCommands } from '../support/command.ts'
import { startHttpServer } from '../support/mcp-server/index.ts'

test('settings changes what it names, and keeps the rest', async () => {
  const cli = await testCommands()
  await cli.ok('settings', '--call-retention-days', '90', '--no-notifications')
  await cli.ok('settings', '--payload-limit-mib', '2048')
  expect(await cli.ok('settings')).toEqual({
    port: 7337,
    call_retention_days: 90,
    payload_limit_mib: 2048,
    notifications: false,
    telemetry_url: null,
  })
  expect((await cli.run(['settings'])).stdout).toContain(
    `7337 (this engine was started at ${cli.runtime.url})`,
  )
  expect((await cli.json(['settings', '--call-retention-days', '0'])).exitCode).toBe(2)
})

test('a new port moves the running engine, and a taken one changes nothing', async () => {
  const cli = await testCommands()
  const other = await startHttpServer()
  const change = ['settings', '--port', String(other.port), '--call-retention-days', '5']
  expect((await cli.json(change)).value.error.code).toBe('port_taken')
  expect(await cli.ok('settings')).toMatchObject({ port: 7337, call_retention_days: 30 })

  await other.close()
  expect((await cli.run(change)).stdout).toMatch(new RegExp(`^Port +${other.port}\n`))
  expect((await cli.ok('status')).url).toBe(`http://127.0.0.1:${other.port}`)
})
