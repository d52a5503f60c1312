import type { ComponentType } from 'react'
import type { Agent } from '../../shared/contract/agents.ts'
import type { Invoke, Output } from '../../shared/contract/index.ts'
import type { Source } from '../../shared/contract/sources.ts'

/** `async () => (await import('./catalog-screen.tsx')).CatalogScreen` */
export type Load<Props> = () => Promise<ComponentType<Props>>

/** The places in other screens that a feature can fill, and the props that its panel gets. */
export interface SlotProps {
  /** A way to start: render a `Card`. */
  welcome: object
  /** Above the Source's tabs: render a `Notice`, or nothing. */
  'source.banner': { source: Source }
  'source.tab': { source: Source }
  /** Above the Agent's tabs: one compact line. */
  'agent.summary': { agent: Agent }
  'agent.tab': { agent: Agent }
  'tool.detail': { tool: Output<'tools.get'> }
  /** Small buttons or menu items for a recorded Call or read, wherever one is shown. */
  'call.actions': { callId: string }
  /** A tab under the Playground. `callId` is that of the run that is shown, once it has ended. */
  'playground.tab': { sourceId: string; callId: string | undefined }
  /** Beside a Tool's result, once the run has one. Render nothing for a Tool without an App. */
  'playground.result': {
    sourceId: string
    definitionJson: string
    callId: string
    argumentsJson: string
    resultJson: string
    /** The Agent whose admission the run borrowed. */
    agent?: string | undefined
    /** The Call was opened from its record, and not just run. */
    recorded?: boolean
  }
  /** The period, as RFC 3339 times. */
  'analytics.tab': { since: string; until: string }
  /** Render a `Section`, or nothing. */
  settings: object
}

export interface Panel<Props> {
  /** Unique in its slot. For a tab, the value of `?tab=`. */
  id: string
  /** A tab's label. */
  title?: string
  /** Lower comes first; 50 unless given. */
  order?: number
  load: Load<Props>
}

export interface Screen {
  /** A wouter pattern, such as `/agents/:id`; read its parts with wouter's `useParams`. */
  path: string
  load: Load<object>
}

export interface PaletteAction {
  label: string
  /** More words that find it. */
  keywords?: string
  /** Hidden in the browser dashboard. */
  desktopOnly?: boolean
  /** A route to open, or work to do. */
  run: string | ((invoke: Invoke) => Promise<unknown>)
}

/**
 * What `features/NAME/feature.ts` exports as `feature`. That file is in the first bundle, so it
 * imports nothing but types.
 */
export interface Feature {
  screens?: Screen[]
  actions?: PaletteAction[]
  panels?: { [Name in keyof SlotProps]?: Panel<SlotProps[Name]>[] }
}
