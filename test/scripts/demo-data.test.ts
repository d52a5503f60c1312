import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { fillDemoFolder, USUAL } from '../../scripts/demo/fill.ts'
import { scratchFolder, testEngine } from '../support/engine.ts'
import { fakeClock } from '../support/fake-clock.ts'

test('the demo folder opens with its month of Calls, and its Sources answer', async () => {
  const home = scratchFolder()
  await fillDemoFolder(home, { ...USUAL, calls: 2000 })
  const { invoke } = testEngine({ home, scheduled: false, clock: fakeClock(Date.now()) })
  const month = { last_hours: 30 * 24 }
  const { total, groups } = await invoke('analytics.query', { ...month, by: 'source' })
  expect(total.calls + (await invoke('analytics.safetyBlocks', month)).count).toBe(2000)
  expect(groups.map(({ name }) => name)).toEqual(expect.arrayContaining(['Helpdesk', 'Old Wiki']))
  expect((await invoke('calls.run', { tool: 'mcp_crm_sandbox_get_account' })).outcome).toBe(
    'succeeded',
  )
}, 90_000)

test('a folder that holds anything is refused', async () => {
  const home = scratchFolder()
  writeFileSync(join(home, 'toolwatch.db'), '')
  await expect(fillDemoFolder(home)).rejects.toThrow('is not empty')
})
