import { createStore, type StoreApi } from 'zustand'
import type { Call } from '../../../shared/contract/calls.ts'
import type { Failure } from '../../../shared/contract/checks.ts'
import type { Progress } from '../../../shared/contract/events.ts'
import type { CallDetail, RecordedCall } from '../../../shared/contract/tasks.ts'
import { MASK } from '../../../shared/payload.ts'
import { askFirst } from '../../components/confirm.ts'
import { layOut } from '../../components/json/lay-out.ts'
import { useKept } from '../../services/kept.ts'

/** One press of Run, or a recorded Call that was opened. `since` is an RFC 3339 time. */
export type Run = { id: string; since: string } & (
  | { phase: 'restarting' }
  | { phase: 'running'; progress?: Progress }
  | {
      phase: 'ended'
      call: Call & { result_json: string | null; result_cut?: boolean }
      /** The arguments that gave this result. */
      sentJson: string
    }
  /** The restart's Check failed, so no Call was made. */
  | { phase: 'not_started'; failure: Failure }
  | { phase: 'refused'; message: string }
)

/** Recorded arguments that are not what was sent, and so must not be sent as they are. */
export interface Incomplete {
  text: string
  why: 'masked' | 'cut' | 'not retained'
}

/** What is on the Playground for one Tool. */
export interface Bench {
  /** The arguments, exactly as typed. Undefined until they are first changed. */
  text?: string
  /** The user typed `text`, and has neither sent nor saved it. */
  unsent?: boolean
  incomplete?: Incomplete
  /** The recorded Call that the arguments came from, until they are sent. */
  replayed?: RecordedCall
  run?: Run
}

interface BenchesState {
  benches: ReadonlyMap<string, Bench>
  /** Where the Playground opens when its route names nothing. */
  lastRoute?: string
}

export type Benches = StoreApi<BenchesState>

const KEPT_RESULTS = 10

/** Arguments and running Calls outlive the screen. */
export function useBenches(): Benches {
  return useKept('playground benches', () =>
    createStore<BenchesState>(() => ({ benches: new Map() })),
  )
}

/** Why the bench's arguments cannot be sent yet, if they are a recording that was not put right. */
export function heldBecause({ text = '', incomplete }: Bench = {}): Incomplete['why'] | undefined {
  const stillMasked = incomplete?.why === 'masked' && text.includes(MASK)
  return stillMasked || incomplete?.text === text ? incomplete?.why : undefined
}

export function isUnderWay(run: Run | undefined): boolean {
  return run?.phase === 'restarting' || run?.phase === 'running'
}

/** Arguments are kept for every Tool; results, which can be large, for the latest few. */
export function changeBench(store: Benches, key: string, change: Bench): void {
  const { benches } = store.getState()
  const others = [...benches].filter(([each]) => each !== key)
  const trimmed = others.map(([each, bench], at): [string, Bench] => {
    const drops = at < others.length - KEPT_RESULTS && bench.run?.phase === 'ended'
    return [each, drops ? { ...bench, run: undefined } : bench]
  })
  store.setState({ benches: new Map([...trimmed, [key, { ...benches.get(key), ...change }]]) })
}

/** These arguments are in the history or among the examples now, so replacing them loses nothing. */
export function markKept(store: Benches, key: string, text: string): void {
  if (store.getState().benches.get(key)?.text === text) changeBench(store, key, { unsent: false })
}

/** Every way of loading arguments comes through here, so that none overwrites unsent ones unasked. */
export function loadArguments(
  store: Benches,
  key: string,
  loaded: Bench & { text: string },
  onLoaded?: () => void,
): void {
  const bench = (): Bench | undefined => store.getState().benches.get(key)
  function load(): void {
    // A Call that is under way keeps the result pane.
    const run = isUnderWay(bench()?.run) ? bench()?.run : (loaded.run ?? bench()?.run)
    const fresh = { unsent: false, incomplete: undefined, replayed: undefined }
    changeBench(store, key, { ...fresh, ...loaded, run })
    onLoaded?.()
  }
  if (!bench()?.unsent || bench()?.text === loaded.text) load()
  else {
    askFirst({
      title: 'Replace your unsent arguments?',
      body: 'What you typed for this Tool has not been sent or saved as an example.',
      action: 'Replace',
      onConfirm: load,
    })
  }
}

/** Puts a recorded Call on a Tool's bench. */
export function openRecorded(
  store: Benches,
  key: string,
  call: CallDetail,
  onLoaded?: () => void,
): void {
  const json = call.arguments_json
  const text = json === null ? '{}' : layOut(json)
  const why =
    json === null
      ? 'not retained'
      : call.arguments_cut
        ? 'cut'
        : call.arguments_masked
          ? 'masked'
          : undefined
  const run: Run = { id: call.id, since: call.started_at, phase: 'ended', call, sentJson: text }
  loadArguments(
    store,
    key,
    { text, incomplete: why && { text, why }, replayed: call, run },
    onLoaded,
  )
}
