import { Stack } from '@mantine/core'
import { type ReactNode, useMemo, useState } from 'react'
import { useStore } from 'zustand'
import { memberText, parseExact } from '../../../mcp/json.ts'
import { estimateEffect } from '../../../shared/effects/index.ts'
import { ONLY_FOR_CLIENTS } from '../../../shared/words/sessions.ts'
import { ClampedText } from '../../components/clamped-text.tsx'
import { JsonEditor } from '../../components/json/json-editor.tsx'
import { member, shapeOf } from '../../components/json/shape.ts'
import { Notice } from '../../components/notice.tsx'
import { useListedSource } from '../../services/reads.ts'
import { ToolFindings } from '../catalog/tool-findings.tsx'
import { type ToolDetail, toolKey } from '../catalog/tool-rows.ts'
import { ArgumentNotes } from './argument-notes.tsx'
import { changeBench, heldBecause, useBenches } from './benches.ts'
import { Drawer } from './drawer.tsx'
import { Examples } from './examples.tsx'
import { ArgumentsForm } from './form/arguments-form.tsx'
import { argumentsText, readArguments, seed } from './form/values.ts'
import { Panes } from './panes.tsx'
import type { Problem } from './problems/find.ts'
import { RunBar } from './run-bar.tsx'
import { RunView } from './run-view.tsx'
import { useProblems } from './use-problems.ts'
import classes from './playground.module.css'

const NO_PROBLEMS: Problem[] = []

interface WorkbenchProps {
  tool: ToolDetail
  agent: string | undefined
  /** The catalog no longer lists the Tool, and this is its last definition. */
  isGone: boolean
  isLeaving: boolean
}

/** One Tool on the Playground. The JSON text is what is sent; the form is a view of it. */
export function Workbench({ tool, agent, isGone, isLeaving }: WorkbenchProps): ReactNode {
  const key = toolKey(tool)
  const store = useBenches()
  const bench = useStore(store, ({ benches }) => benches.get(key))
  const { definition, schema, schemaJson, startingText } = useMemo(
    () => readTool(tool.definition_json),
    [tool.definition_json],
  )

  const text = bench?.text ?? startingText
  const setText = (next: string): void =>
    changeBench(store, key, { text: next, unsent: next !== startingText && next.trim() !== '' })
  const args = useMemo(() => readArguments(text), [text])
  const value = 'value' in args ? args.value : undefined
  const [kept, keep] = useState({ key, value: value ?? {} })
  if (kept.key !== key || (value && value !== kept.value)) keep({ key, value: value ?? {} })
  const lastValid = value ?? kept.value

  const json = text.trim() === '' ? '{}' : text
  const problems = useProblems(schemaJson, value && json)
  const effect = useMemo(() => estimateEffect(definition, lastValid), [definition, lastValid])
  const incomplete = heldBecause(bench)
  const needsClient = useListedSource(tool.source_id)?.needs_client

  const form = (
    <Stack key={key} component="section" aria-label="Form" gap="md" className={classes.form}>
      {isGone && <Notice tone="yellow" title="This Tool is no longer in the catalog" />}
      {needsClient && (
        <Notice tone="blue" title={ONLY_FOR_CLIENTS.label}>
          {ONLY_FOR_CLIENTS.meaning}
        </Notice>
      )}
      <ToolFindings tool={tool} />
      {tool.description && <ClampedText size="sm" lines={3} text={tool.description} />}
      <fieldset className={classes.fields} disabled={!value}>
        <ArgumentsForm
          schema={schema}
          value={lastValid}
          problems={problems ?? NO_PROBLEMS}
          onChange={(next) => setText(argumentsText(next))}
        />
      </fieldset>
    </Stack>
  )
  const editor = (
    <section key={key} aria-label="JSON" className={classes.column}>
      <div className={classes.paneHead}>
        <h3>JSON</h3>
        <Examples tool={tool} json={json} startingText={startingText} />
      </div>
      <JsonEditor
        className={classes.editor}
        label="Arguments as JSON"
        value={text}
        onChange={setText}
      />
      <ArgumentNotes
        error={'error' in args ? args.error : undefined}
        incomplete={incomplete}
        problems={problems}
      />
    </section>
  )
  const result = (
    <RunView run={bench?.run} canRun={!needsClient} definitionJson={tool.definition_json} />
  )

  return (
    <>
      <RunBar
        tool={tool}
        agent={agent}
        json={json}
        effect={effect}
        run={bench?.run}
        replayed={bench?.replayed}
        isLeaving={isLeaving}
        held={incomplete !== undefined || needsClient === true}
      />
      <Panes label="Height of the logs" orientation="vertical" share={69}>
        {hasApp(definition) ? (
          <Panes
            key="app"
            label="Width of the form beside an App"
            orientation="horizontal"
            share={32}
          >
            <Panes label="Height of the form" orientation="vertical" share={60}>
              {form}
              {editor}
            </Panes>
            {result}
          </Panes>
        ) : (
          <Panes label="Width of the form" orientation="horizontal" share={48}>
            {form}
            <Panes label="Height of the JSON" orientation="vertical" share={44}>
              {editor}
              {result}
            </Panes>
          </Panes>
        )}
        <Drawer tool={tool} run={bench?.run} />
      </Panes>
    </>
  )
}

function hasApp(definition: unknown): boolean {
  const meta = member(definition, '_meta')
  return Boolean(member(member(meta, 'ui'), 'resourceUri') ?? member(meta, 'ui/resourceUri'))
}

function readTool(json: string): {
  definition: unknown
  schema: unknown
  schemaJson: string
  startingText: string
} {
  const definition = parseExact(json)
  const schema = member(definition, 'inputSchema')
  const schemaJson = memberText(json, 'inputSchema') ?? '{}'
  return {
    definition,
    schema,
    schemaJson,
    startingText: argumentsText(seed(shapeOf(schema, schema), schema) ?? {}),
  }
}
