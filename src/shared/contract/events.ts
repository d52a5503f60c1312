/** What a view may have to read again. */
export const TOPICS = [
  'sources',
  'catalog',
  'agents',
  'calls',
  'wire',
  'settings',
  'sessions',
  'playground',
  'rules',
  'held',
] as const
export type Topic = (typeof TOPICS)[number]

export interface Progress {
  progress: number
  total?: number
  message?: string
}

/** What the engine pushes to the window and the dashboard. */
export type EngineEvent =
  | { type: 'changed'; topics: Topic[] }
  | ({ type: 'progress'; run_id: string } & Progress)
  /** Worth a desktop notification. `route` is the view that explains it. */
  | { type: 'notice'; title: string; body: string; route: string }
  /** From the desktop shell: a menu item or a notification was chosen. */
  | { type: 'navigate'; route: string }
