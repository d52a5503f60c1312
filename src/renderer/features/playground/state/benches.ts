import { createStore, type StoreApi, useStore } from 'zustand'
import type { CallKind } from '../../../../shared/call-kinds.ts'
import type { Call } from '../../../../shared/contract/calls.ts'
import type { Progress } from '../../../../shared/contract/events.ts'
import type { CallDetail, RecordedCall } from '../../../../shared/contract/tasks.ts'
import { PLAYGROUND } from '../../../../shared/domain.ts'
import { layOut } from '../../../../shared/lay-out.ts'
import { MASK } from '../../../../shared/payload.ts'
import { askFirst } from '../../../components/confirm.ts'
import { useKept } from '../../../services/kept.ts'
import { recordedArguments } from './reads.ts'
import { keyOf, type Subject } from './subject.ts'

/** What one press of Run sends. */
export interface Request {
  subject: Subject
  json: string
  agent?: string
  meta?: string
}

/** What is shown of a Call or a read. */
export type EndedCall = Pick<
  Call,
  'agent_id' | 'agent_name' | 'outcome' | 'reason' | 'error' | 'sent' | 'started_at' | 'duration_ms'
> & {
  /** Absent for a request that is not recorded. */
  id?: string
  kind?: CallKind
  result_json: string | null
  result_cut?: boolean
  error_json?: string | null
}

/** One press of Run, or a recorded Call that was opened. `since` is an RFC 3339 time. */
export type Run = { id: string; since: string } & (
  | { phase: 'restarting' }
  | { phase: 'running'; progress?: Progress }
  | {
      phase: 'ended'
      call: EndedCall
      /** The arguments that gave this result. */
      sentJson: string
      agent?: string
    }
  /** The restart's Check failed, so no Call was made. */
  | { phase: 'not_started'; failure: string }
  | { phase: 'refused'; message: string }
)

/** Recorded arguments that are not what was sent, and so must not be sent as they are. */
export interface Incomplete {
  text: string
  why: 'masked' | 'cut' | 'not retained'
}

/** What is on the Playground for one subject. */
export interface Bench {
  /** The arguments, exactly as typed. Undefined until they are first changed. */
  text?: string
  /** The user typed `text`, and has neither sent nor saved it. */
  unsent?: boolean
  /** The request's own `_meta`, as typed. */
  meta?: string
  incomplete?: Incomplete
  /** The recorded Call that the arguments came from, until they are sent. */
  replayed?: RecordedCall
  run?: Run
}

interface BenchesState {
  benches: ReadonlyMap<string, Bench>
  /** Where the Playground opens when its route names nothing. */
  lastShown?: Omit<Request, 'json'>
  /** By Source: what Watch would repeat, and whether the user has turned that on. */
  lastSent: Partial<Record<string, Request>>
  repeating: Partial<Record<string, boolean>>
}

export type Benches = StoreApi<BenchesState>

const KEPT_RESULTS = 10

/** Arguments and running Calls outlive the screen. */
export function useBenches(): Benches {
  return useKept('playground benches', () =>
    createStore<BenchesState>(() => ({ benches: new Map(), lastSent: {}, repeating: {} })),
  )
}

export function useBench(key: string): Bench | undefined {
  return useStore(useBenches(), ({ benches }) => benches.get(key))
}

/** Why the bench's arguments cannot be sent yet, if they are a recording that was not put right. */
export function heldBecause({ text = '', incomplete }: Bench = {}): Incomplete['why'] | undefined {
  const stillMasked = incomplete?.why === 'masked' && text.includes(MASK)
  return stillMasked || incomplete?.text === text ? incomplete?.why : undefined
}

export function isUnderWay(run: Run | undefined): boolean {
  return run?.phase === 'restarting' || run?.phase === 'running'
}

/** Arguments are kept for every subject; results, which can be large, for the latest few. */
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
      body: 'What you typed here has not been sent or saved as an example.',
      action: 'Replace',
      onConfirm: load,
    })
  }
}

/** The Agent that a record is replayed as. Only a Tool Call can borrow one. */
export function borrowedAgent({ kind, agent_id }: CallDetail): string | undefined {
  return kind === 'tool' && agent_id !== PLAYGROUND.id ? agent_id : undefined
}

/** Puts a recorded Call or read on a bench. */
export function openRecorded(
  store: Benches,
  subject: Subject,
  call: CallDetail,
  onLoaded?: () => void,
): void {
  const json = recordedArguments(subject, call)
  const text = json === null ? '{}' : layOut(json)
  const why =
    json === null
      ? 'not retained'
      : call.arguments_cut && call.kind !== 'resource'
        ? 'cut'
        : call.arguments_masked && (call.kind === 'tool' || text.includes(MASK))
          ? 'masked'
          : undefined
  const agent = borrowedAgent(call)
  const run: Run = {
    id: call.id,
    since: call.started_at,
    phase: 'ended',
    call,
    sentJson: text,
    agent,
  }
  loadArguments(
    store,
    keyOf(subject),
    { text, incomplete: why && { text, why }, replayed: call, run },
    onLoaded,
  )
}
