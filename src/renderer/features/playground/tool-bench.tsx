import { Button, Popover, Text } from '@mantine/core'
import { type ReactNode, useDeferredValue, useMemo } from 'react'
import { appLinkOf } from '../../../mcp/apps.ts'
import { memberText, objectOf, parseExact } from '../../../mcp/json.ts'
import type { Effect } from '../../../shared/contract/effect.ts'
import type { Source } from '../../../shared/contract/sources.ts'
import { estimateEffect } from '../../../shared/effects/index.ts'
import { ONLY_FOR_CLIENTS } from '../../../shared/words/sessions.ts'
import { EffectLabel, EffectSummary } from '../../components/effect-summary.tsx'
import { Notice } from '../../components/notice.tsx'
import { QueryView } from '../../components/states.tsx'
import { useServices } from '../../services/services.ts'
import { ToolFindings } from '../catalog/tool-findings.tsx'
import { Examples } from './examples.tsx'
import { Described } from './parts/described.tsx'
import { RunView } from './result/run-view.tsx'
import { RunBar } from './run-bar.tsx'
import { startOrAsk } from './run-warning.tsx'
import { useBench } from './state/benches.ts'
import { keyOf, type Subject } from './state/subject.ts'
import { useArguments } from './state/use-arguments.ts'
import { type BenchTool, useBenchTool } from './state/use-bench-tool.ts'
import { Workbench } from './workbench.tsx'
import classes from './parts/playground.module.css'

const ABSENCE = {
  gone: 'This Tool is no longer in the catalog',
  'not offered': 'The server does not list this Tool to the chosen client',
}

function EffectButton({ effect }: { effect: Effect }): ReactNode {
  return (
    <Popover position="bottom-start" shadow="md" width={360}>
      <Popover.Target>
        <Button variant="subtle" color="gray" size="xs" title="Estimated Effect">
          <Text span inherit fw={400} mr={6} className={classes.whenBarIsWide}>
            Estimated Effect:
          </Text>
          <EffectLabel effect={effect} />
        </Button>
      </Popover.Target>
      <Popover.Dropdown>
        <EffectSummary effect={effect} />
      </Popover.Dropdown>
    </Popover>
  )
}

interface ShownProps {
  source: Source
  tool: BenchTool
  agent: string | undefined
  isLeaving: boolean
}

function Shown({ source, tool, agent, isLeaving }: ShownProps): ReactNode {
  const { invoke } = useServices()
  const { name, definitionJson, inCatalog, absence } = tool
  const { source_id: id, needs_client: needsClient } = source
  const subject = useMemo((): Subject => ({ source: id, kind: 'tool', name }), [id, name])
  const bench = useBench(keyOf(subject))
  const [definition, schemaJson] = useMemo(
    () => [objectOf(parseExact(definitionJson)), memberText(definitionJson, 'inputSchema') ?? '{}'],
    [definitionJson],
  )
  const args = useArguments(keyOf(subject), schemaJson)
  const effect = useMemo(() => estimateEffect(definition, args.value), [definition, args.value])
  return (
    <>
      <RunBar
        source={source}
        request={{ subject, json: args.json, agent }}
        isLeaving={isLeaving}
        held={args.incomplete !== undefined || needsClient}
        confirm={(start) =>
          startOrAsk(invoke, { source, name, effect, replayed: bench?.replayed, start })
        }
      >
        <EffectButton effect={effect} />
      </RunBar>
      <Workbench
        subject={subject}
        args={args}
        roomy={appLinkOf(definition) !== undefined}
        jsonActions={<Examples tool={subject} json={args.json} startingText={args.startingText} />}
        result={
          <RunView
            subject={subject}
            run={bench?.run}
            canRun={!needsClient}
            definitionJson={definitionJson}
          />
        }
      >
        {absence && <Notice tone="yellow" title={ABSENCE[absence]} />}
        {needsClient && (
          <Notice tone="blue" title={ONLY_FOR_CLIENTS.label}>
            {ONLY_FOR_CLIENTS.meaning}
          </Notice>
        )}
        {inCatalog && <ToolFindings tool={inCatalog} />}
        <Described definition={definition} />
      </Workbench>
    </>
  )
}

interface ToolBenchProps {
  source: Source
  name: string
  agent: string | undefined
}

export function ToolBench({ source, name, agent }: ToolBenchProps): ReactNode {
  const { tool: latest, query } = useBenchTool(source, name)
  // A large form is drawn in slices, while the list goes on answering the arrow keys.
  const tool = useDeferredValue(latest ?? null, null)
  if (!tool) return <QueryView query={query}>{() => null}</QueryView>
  return <Shown source={source} tool={tool} agent={agent} isLeaving={tool.name !== name} />
}
