import { type ReactNode, useMemo } from 'react'
import { appLinkOf } from '../../../mcp/apps.ts'
import { parseObject } from '../../../mcp/json.ts'
import type { Load, SlotProps } from '../../app/feature.ts'
import { Lazy } from '../../app/lazy.tsx'
import type { AppRun } from './app-state.ts'

const load: Load<AppRun> = async () => (await import('./app-panel.tsx')).AppPanel

/** The host bridge is large, and loads only for a Tool that names an App. */
export function ToolApp(run: SlotProps['playground.result']): ReactNode {
  const { definitionJson } = run
  const uri = useMemo(() => appLinkOf(parseObject(definitionJson) ?? {}), [definitionJson])
  return uri !== undefined && <Lazy id="app" load={load} props={{ ...run, uri }} />
}
