import type { Database } from 'better-sqlite3'
import type { Handlers, Output, Invoke } from '../../../../shared/contract/index.ts'
import type { playgroundContract } from '../../../../shared/contract/playground.ts'
import type { Source } from '../../../../shared/contract/sources.ts'
import { ToolwatchError } from '../../../../shared/errors.ts'
import { KIB, LIMITS } from '../../../../shared/limits.ts'
import { timestamp } from '../../../../shared/time.ts'
import type { Clock } from '../../base/clock.ts'
import type { Masker } from '../../base/secrets/masker.ts'
import { durably } from '../../base/store/open.ts'
import type { Sources } from '../../tenant/sources/sources.ts'
import { connectExample } from './example-source.ts'

interface PlaygroundDeps {
  db: Database
  clock: Clock
  masker: Masker
  sources: Sources
  invoke: Invoke
}

type ToolKey = [sourceId: string, nativeName: string]
type Memory = Output<'playground.recall'>

const OF_TOOL = 'source_id = ? AND native_name = ?'

function recall({ db }: PlaygroundDeps, key: ToolKey): Memory {
  const rows = db
    .prepare<ToolKey, { name: string; arguments_json: string; saved_at: number }>(
      `SELECT name, arguments AS arguments_json, saved_at FROM saved_examples
       WHERE ${OF_TOOL} ORDER BY name COLLATE NOCASE`,
    )
    .all(...key)
  return {
    examples: rows.map((row) => ({ ...row, saved_at: timestamp(row.saved_at) })),
    warned:
      db.prepare(`SELECT 1 FROM accepted_warnings WHERE ${OF_TOOL}`).get(...key) !== undefined,
  }
}

/** Text that is not valid JSON may be saved: an example of bad input is an example too. */
function refuseUnsavable({ masker }: PlaygroundDeps, json: string): void {
  if (Buffer.byteLength(json) > LIMITS.retainedPayloadBytes) {
    const limit = `${LIMITS.retainedPayloadBytes / KIB} KiB`
    throw new ToolwatchError('invalid_input', `An example can hold at most ${limit} of arguments.`)
  }
  if (masker.mask(json) !== json) {
    throw new ToolwatchError(
      'invalid_input',
      'These arguments hold a token or a Connection’s secret, which Toolwatch never stores. Take it out, then save.',
    )
  }
}

export function playgroundOperations(deps: PlaygroundDeps): Handlers<typeof playgroundContract> {
  let connecting: Promise<Source> | undefined

  function keyOf(tool: { source: string; native_tool_name: string }): ToolKey {
    return [deps.sources.find(tool.source).id, tool.native_tool_name]
  }

  function change(sql: string, key: ToolKey, ...values: (string | number)[]): Memory {
    durably(deps.db, () => deps.db.prepare(sql).run(...key, ...values))
    return recall(deps, key)
  }

  return {
    'playground.addExample': () =>
      (connecting ??= connectExample(deps.invoke).finally(() => (connecting = undefined))),
    'playground.recall': (tool) => recall(deps, keyOf(tool)),
    'playground.saveArguments'({ name, arguments_json: json, replace, ...tool }) {
      const key = keyOf(tool)
      refuseUnsavable(deps, json)
      if (!replace && recall(deps, key).examples.some((example) => example.name === name)) {
        throw new ToolwatchError('name_taken', `This Tool already has an example named “${name}”.`)
      }
      const sql = 'INSERT OR REPLACE INTO saved_examples VALUES (?, ?, ?, ?, ?)'
      return change(sql, key, name, json, deps.clock.now())
    },
    'playground.removeArguments': (tool) =>
      change(`DELETE FROM saved_examples WHERE ${OF_TOOL} AND name = ?`, keyOf(tool), tool.name),
    'playground.acceptWarning': (tool) =>
      change('INSERT OR IGNORE INTO accepted_warnings VALUES (?, ?)', keyOf(tool)),
  }
}
