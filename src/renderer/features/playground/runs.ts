import type { Input } from '../../../shared/contract/index.ts'
import { messageOf } from '../../../shared/errors.ts'
import type { Services } from '../../services/services.ts'
import { type Benches, changeBench, type Run } from './benches.ts'

type Request = Input<'calls.run'> & { source: string }

export interface Runner {
  start: (request: Request, restartFirst: boolean) => Promise<void>
  cancel: () => Promise<void>
}

/** Runs Calls for one bench. It writes to the store, so a Call goes on while the screen is away. */
export function createRunner({ invoke, subscribe }: Services, store: Benches, key: string): Runner {
  const current = (): Run | undefined => store.getState().benches.get(key)?.run

  async function start(request: Request, restartFirst: boolean): Promise<void> {
    // A second press must not send a second Call. Only a restart may take over from a hung one.
    if (current()?.phase === 'restarting' || (current()?.phase === 'running' && !restartFirst))
      return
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
      show({
        ...run,
        phase: 'ended',
        call: await invoke('calls.run', { ...request, run_id: run.id }),
      })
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
