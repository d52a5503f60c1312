import type { Invoke } from '../../../../shared/contract/index.ts'
import { OUTCOME_SETS, PLAYGROUND } from '../../../../shared/domain.ts'
import { messageOf } from '../../../../shared/errors.ts'
import type { Services } from '../../../services/services.ts'
import {
  type Bench,
  type Benches,
  changeBench,
  type EndedCall,
  markKept,
  type Request,
  type Run,
} from './benches.ts'
import { readRequest } from './reads.ts'
import { keyOf, type Subject } from './subject.ts'

/**
 * `restart` restarts the server first, and `repeat` follows a restart that Watch made: both take
 * over from a run that hangs. `refresh` keeps the last result until there is a new one.
 */
type Manner = 'plain' | 'restart' | 'repeat' | 'refresh'

export interface Runner {
  start: (request: Omit<Request, 'subject'>, manner: Manner) => Promise<void>
  cancel: () => Promise<void>
}

async function send(invoke: Invoke, request: Request, run_id: string): Promise<EndedCall> {
  const { subject, json, agent, meta } = request
  const { source, kind, name } = subject
  const common = { source, run_id, ask: true }
  if (kind === 'tool')
    return invoke('calls.run', {
      ...common,
      tool: name,
      arguments_json: json,
      agent,
      meta_json: meta,
    })
  const started_at = new Date().toISOString()
  const read = await (kind === 'request'
    ? invoke('playground.send', { ...common, request_json: json })
    : invoke('playground.read', { ...common, ...readRequest(subject, json, meta) }))
  return {
    ...read,
    kind: kind === 'prompt' ? kind : 'resource',
    agent_id: PLAYGROUND.id,
    agent_name: PLAYGROUND.name,
    sent: !OUTCOME_SETS.stopped.some((outcome) => outcome === read.outcome),
    started_at,
  }
}

/** Runs for one bench. It writes to the store, so a run goes on while the screen is away. */
export function createRunner(services: Services, store: Benches, subject: Subject): Runner {
  const { invoke, subscribe } = services
  const key = keyOf(subject)
  const bench = (): Bench | undefined => store.getState().benches.get(key)
  const current = (): Run | undefined => bench()?.run

  async function start(given: Omit<Request, 'subject'>, manner: Manner): Promise<void> {
    const request = { meta: bench()?.meta, ...given, subject }
    const before = current()
    const takesOver = manner === 'restart' || manner === 'repeat'
    // A second press must not send a second Call.
    if (before?.phase === 'restarting' || (before?.phase === 'running' && !takesOver)) return
    const replayed = bench()?.replayed
    const kept = manner === 'refresh' ? before : undefined
    const id = crypto.randomUUID()
    const run = { id: kept?.id ?? id, since: new Date().toISOString() }
    const show = (next: Run): void => {
      if (current()?.id === run.id) changeBench(store, key, { run: next })
    }
    if (!kept) {
      const phase = manner === 'restart' ? 'restarting' : 'running'
      changeBench(store, key, { run: { ...run, phase } })
      store.setState(({ lastSent }) => ({ lastSent: { ...lastSent, [subject.source]: request } }))
    }
    const stopListening = subscribe((event) => {
      if (event.type === 'progress' && event.run_id === run.id)
        show({ ...run, phase: 'running', progress: event })
    })
    try {
      if (manner === 'restart') {
        const { failure } = await invoke('playground.restart', { source: subject.source })
        if (failure !== null) show({ ...run, phase: 'not_started', failure })
        if (failure !== null || current()?.id !== run.id) return
        show({ ...run, phase: 'running' })
      }
      const call = await send(invoke, request, id)
      show({ ...run, phase: 'ended', call, sentJson: request.json, agent: request.agent })
      markKept(store, key, request.json)
      // A Call that was turned away has not repeated anything, so the next try is warned again.
      if (call.sent && bench()?.replayed === replayed) {
        const mayHaveRun = replayed && call.outcome === 'outcome_unknown'
        changeBench(store, key, {
          replayed: mayHaveRun ? { ...replayed, ...call, resolution: null } : undefined,
        })
      }
    } catch (error) {
      show({ ...run, phase: 'refused', message: messageOf(error) })
    } finally {
      stopListening()
    }
  }

  async function cancel(): Promise<void> {
    const run = current()
    if (run?.phase === 'restarting') changeBench(store, key, { run: undefined })
    if (run?.phase === 'running') await invoke('calls.cancel', { run_id: run.id })
  }

  return { start, cancel }
}
