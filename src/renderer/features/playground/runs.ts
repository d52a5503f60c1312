import type { Input } from '../../../shared/contract/index.ts'
import { messageOf } from '../../../shared/errors.ts'
import type { Services } from '../../services/services.ts'
import { type Bench, type Benches, changeBench, markKept, type Run } from './benches.ts'

type Request = Input<'calls.run'> & { source: string; arguments_json: string }

export interface Runner {
  start: (request: Request, restartFirst: boolean) => Promise<void>
  cancel: () => Promise<void>
}

/** Runs Calls for one bench. It writes to the store, so a Call goes on while the screen is away. */
export function createRunner({ invoke, subscribe }: Services, store: Benches, key: string): Runner {
  const bench = (): Bench | undefined => store.getState().benches.get(key)
  const current = (): Run | undefined => bench()?.run

  async function start(request: Request, restartFirst: boolean): Promise<void> {
    // A second press must not send a second Call. Only a restart may take over from a hung one.
    if (current()?.phase === 'restarting' || (current()?.phase === 'running' && !restartFirst))
      return
    const replayed = bench()?.replayed
    const run = { id: crypto.randomUUID(), since: new Date().toISOString() }
    const show = (next: Run): void => {
      if (current()?.id === run.id) changeBench(store, key, { run: next })
    }
    changeBench(store, key, { run: { ...run, phase: restartFirst ? 'restarting' : 'running' } })
    const stopListening = subscribe((event) => {
      if (event.type === 'progress' && event.run_id === run.id)
        show({ ...run, phase: 'running', progress: event })
    })
    try {
      if (restartFirst) {
        const failure = (await invoke('sources.restart', { source: request.source })).last_check
          ?.failure
        if (failure) show({ ...run, phase: 'not_started', failure })
        if (failure || current()?.id !== run.id) return
        show({ ...run, phase: 'running' })
      }
      const call = await invoke('calls.run', { ...request, run_id: run.id })
      show({ ...run, phase: 'ended', call, sentJson: request.arguments_json })
      markKept(store, key, request.arguments_json)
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
