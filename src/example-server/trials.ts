import { writeSync } from 'node:fs'
import { setTimeout } from 'node:timers/promises'
import type { McpServer } from '@modelcontextprotocol/server'
import { z } from 'zod'
import { counted } from '../shared/text.ts'
import { refused, said } from './reply.ts'

const SHELF_MS = 400

/** Tools that show progress, cancellation and the ways a Call can go wrong. */
export function addTrials(server: McpServer): void {
  server.registerTool(
    'run_stocktake',
    {
      description: 'Count the shelves slowly, reporting progress. Try cancelling it.',
      inputSchema: z.object({
        shelves: z.int().min(1).max(100).default(10).describe('How many shelves to count'),
      }),
      annotations: { readOnlyHint: true, openWorldHint: false },
    },
    async ({ shelves }, { mcpReq }) => {
      const progressToken = mcpReq._meta?.progressToken
      for (let shelf = 0; shelf < shelves; shelf++) {
        if (progressToken !== undefined) {
          const step = { progress: shelf, total: shelves, message: `Counting shelf ${shelf + 1}` }
          await mcpReq.notify({
            method: 'notifications/progress',
            params: { progressToken, ...step },
          })
        }
        await setTimeout(SHELF_MS, undefined, { signal: mcpReq.signal })
      }
      return said(`The stocktake is done after ${counted(shelves, 'step')}.`)
    },
  )

  server.registerTool(
    'simulate_failure',
    {
      description: 'Fail on purpose, to show how a failed Call differs from an unknown Outcome.',
      inputSchema: z.object({
        how: z
          .enum(['error', 'crash'])
          .default('error')
          .describe('Answer with an error, or exit without answering'),
      }),
      annotations: { readOnlyHint: true, openWorldHint: false },
    },
    ({ how }) => {
      if (how === 'error') return refused('The till is jammed, as you asked.')
      writeSync(process.stderr.fd, 'Crashing in the middle of a Call, as you asked.\n')
      process.exit(70)
    },
  )
}
