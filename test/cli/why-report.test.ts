import { expect, onTestFinished, test } from 'vitest'
import { startCollector } from '../support/collector.ts'
import { testCommands } from '../support/command.ts'
import { startHttpServer } from '../support/mcp-server/index.ts'

test('why, the report and telemetry work from the command line', async () => {
  const cli = await testCommands()
  const [server, collector] = await Promise.all([startHttpServer(), startCollector()])
  onTestFinished(server.close)
  onTestFinished(collector.close)
  await cli.ok('telemetry', collector.url)
  await cli.ok('connection', 'add', 'Up', '--url', server.url)
  await cli.ok('agent', 'add', 'Bot')
  const unassigned = await cli.ok('why', 'Bot', 'mcp_echo')
  cli.runtime.clock.jump(1)
  await cli.ok('agent', 'assign', 'Bot', 'Up')

  expect(await cli.ok('why', 'Bot', 'mcp_echo')).toMatchObject({ callable: true })
  const { stdout } = await cli.run(['why', 'Bot', 'mcp_echo', '--at', unassigned.at])
  expect(stdout).toMatch(
    /^Bot could not call mcp_echo[^]*NO {3}The Source is assigned {2,}Up is not[^]*\n\nFix: Assign Up to Bot\.$/,
  )

  await cli.ok('call', 'mcp_announce', '--args', '{"tools":[]}')
  await cli.ok('connection', 'check', 'Up')
  cli.runtime.clock.jump(1)
  expect(await cli.ok('report')).toMatchObject({
    outages: [],
    catalog_changes: [{ source_name: 'Up', removed: 9 }],
  })
  expect((await cli.run(['report'])).stdout).toContain('1, of which 1 breaking')

  await cli.runtime.stop()
  expect(collector.spans().map(({ name }) => name)).toContain('tools/call mcp_announce')
})
