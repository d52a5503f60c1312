import { createStore, type StoreApi } from 'zustand'
import type { OpenedApp } from '../../../shared/contract/apps.ts'
import type { Call } from '../../../shared/contract/calls.ts'
import { KIB } from '../../../shared/limits.ts'
import type { SlotProps } from '../../app/feature.ts'

export type AppRun = SlotProps['playground.result'] & { uri: string }

export type DisplayMode = 'inline' | 'fullscreen'

/** One thing that an App did. */
export interface Entry {
  id: string
  at: string
  kind: 'Call' | 'Read' | 'Message' | 'Context' | 'Link' | 'Log' | 'Policy'
  text: string
  /** Why it failed or was refused. */
  problem?: string | undefined
  sentJson?: string | undefined
  gotJson?: string | undefined
  running?: boolean
  recorded?: Pick<Call, 'id' | 'outcome' | 'duration_ms'>
}

export interface AppState {
  /** `silent` has not initialised in time, and still may. `left` tried to load another page. */
  phase: 'reading' | 'unreadable' | 'starting' | 'silent' | 'running' | 'left' | 'closed'
  /** Why it is unreadable, or where it left for. */
  cause?: string
  opened?: OpenedApp
  height?: number
  mode: DisplayMode
  modes: DisplayMode[]
  /** A link that waits for the user's word. */
  link?: { url: string; answer: (open: boolean) => void } | undefined
  /** Newest first. */
  entries: Entry[]
}

export type AppStore = StoreApi<AppState>

const KEPT_ENTRIES = 100
const LINE_CHARACTERS = 500
const PAYLOAD_CHARACTERS = 64 * KIB

export function createAppStore(): AppStore {
  return createStore<AppState>(() => ({
    phase: 'reading',
    mode: 'inline',
    modes: ['inline'],
    entries: [],
  }))
}

function bounded(entry: Entry): Entry {
  return {
    ...entry,
    text: entry.text.slice(0, LINE_CHARACTERS),
    problem: entry.problem?.slice(0, LINE_CHARACTERS),
    sentJson: entry.sentJson?.slice(0, PAYLOAD_CHARACTERS),
    gotJson: entry.gotJson?.slice(0, PAYLOAD_CHARACTERS),
  }
}

/** Adds an entry. The function that it gives amends that entry. */
export function note(
  store: AppStore,
  entry: Omit<Entry, 'id' | 'at'>,
  id: string = crypto.randomUUID(),
): (change: Partial<Entry>) => void {
  const added = bounded({ ...entry, id, at: new Date().toISOString() })
  store.setState(({ entries }) => ({ entries: [added, ...entries].slice(0, KEPT_ENTRIES) }))
  return (change) =>
    store.setState(({ entries }) => ({
      entries: entries.map((each) => (each.id === id ? bounded({ ...each, ...change }) : each)),
    }))
}
