import type { AppBridge } from '@modelcontextprotocol/ext-apps/app-bridge'
import { ERROR_CODE } from '../../../mcp/errors.ts'
import { parseObject } from '../../../mcp/json.ts'
import type { Output } from '../../../shared/contract/index.ts'
import { messageOf } from '../../../shared/errors.ts'
import type { Services } from '../../services/services.ts'
import { type AppStore, type Entry, note } from './app-state.ts'

type RequestContext = Parameters<NonNullable<AppBridge['oncalltool']>>[1]

/** Passes an App's Calls and reads to the engine, which decides what it may reach. */
export function relayRequests(
  bridge: AppBridge,
  { invoke, subscribe }: Services,
  store: AppStore,
  { app, source }: { app: string; source: string },
): void {
  async function relay<Result>(
    entry: Pick<Entry, 'kind' | 'text' | 'sentJson'>,
    { mcpReq: { signal, notify, _meta } }: RequestContext,
    send: (runId: string) => Promise<Output<'apps.read'>>,
  ): Promise<Result> {
    const runId = crypto.randomUUID()
    const amend = note(store, { ...entry, running: true }, runId)
    signal.addEventListener('abort', () => {
      // Closing the bridge aborts too, and a Call goes on while its screen is away.
      queueMicrotask(() => {
        if (bridge.transport) invoke('calls.cancel', { run_id: runId }).catch(() => {})
      })
    })
    const progressToken = _meta?.progressToken
    const stopListening = subscribe((event) => {
      if (event.type !== 'progress' || event.run_id !== runId || progressToken === undefined) return
      const { type: _type, run_id: _run, ...progress } = event
      const params = { ...progress, progressToken }
      notify({ method: 'notifications/progress', params }).catch(() => {})
    })
    const ended = await send(runId)
      .catch((error: unknown) => {
        amend({ running: false, problem: messageOf(error) })
        throw Object.assign(new Error(messageOf(error)), { code: ERROR_CODE.invalidParams })
      })
      .finally(stopListening)
    const { id, outcome, duration_ms, error, result_json: result, error_json: rpcError } = ended
    amend({
      running: false,
      recorded: { id, outcome, duration_ms },
      problem: error ?? undefined,
      gotJson: result ?? rpcError ?? undefined,
    })
    if (result !== null) return JSON.parse(result)
    const { code = ERROR_CODE.server, message = error, data } = parseObject(rpcError ?? '') ?? {}
    throw Object.assign(new Error(String(message)), { code, data })
  }

  async function listed<Listed>(list: 'resources' | 'templates'): Promise<Listed[]> {
    const { entries_json: entries } = await invoke('playground.list', { source, list })
    return entries.map((entry) => JSON.parse(entry))
  }

  bridge.oncalltool = ({ name, arguments: values = {} }, context) => {
    const json = JSON.stringify(values)
    return relay({ kind: 'Call', text: name, sentJson: json }, context, (run_id) =>
      invoke('apps.call', { app, tool: name, arguments_json: json, run_id }),
    )
  }
  bridge.onreadresource = ({ uri }, context) =>
    relay({ kind: 'Read', text: uri }, context, (run_id) =>
      invoke('apps.read', { app, uri, run_id }),
    )
  bridge.onlistresources = async () => ({ resources: await listed('resources') })
  bridge.onlistresourcetemplates = async () => ({ resourceTemplates: await listed('templates') })
}
