import { Stack } from '@mantine/core'
import type { ReactNode } from 'react'
import { JsonEditor } from '../../components/json/json-editor.tsx'
import { ArgumentNotes } from './argument-notes.tsx'
import { ArgumentsForm } from './form/arguments-form.tsx'
import type { Complete } from './form/context.ts'
import { argumentsText } from './form/values.ts'
import { MetaButton } from './meta-button.tsx'
import { Panes } from './parts/panes.tsx'
import { OwnQuestion } from './questions/waiting.tsx'
import { useBench } from './state/benches.ts'
import { keyOf, type Subject } from './state/subject.ts'
import type { TypedArguments } from './state/use-arguments.ts'
import classes from './parts/playground.module.css'

interface WorkbenchProps {
  subject: Subject
  /** Undefined for a resource, which takes none. */
  args: TypedArguments | undefined
  complete?: Complete
  /** Beside the JSON's heading. */
  jsonActions?: ReactNode
  result: ReactNode
  /** Gives the result the whole height, and most of the width. */
  roomy: boolean
  /** Above the form. */
  children: ReactNode
}

/** The form, the JSON and the result of one Tool, prompt, resource or template. */
export function Workbench(props: WorkbenchProps): ReactNode {
  const { subject, args, complete, jsonActions, result, roomy, children } = props
  const key = keyOf(subject)
  const run = useBench(key)?.run
  const form = (
    <Stack
      key={key}
      component="section"
      aria-label="Form"
      tabIndex={args ? undefined : 0}
      gap="md"
      className={classes.form}
    >
      {children}
      {args && (
        <fieldset className={classes.fields} disabled={args.error !== undefined}>
          <ArgumentsForm
            schema={args.schema}
            value={args.value}
            problems={args.problems}
            complete={complete}
            empty={`This ${subject.kind === 'tool' ? 'Tool' : subject.kind} declares no arguments.`}
            onChange={(next) => args.setText(argumentsText(next))}
          />
        </fieldset>
      )}
    </Stack>
  )
  const editor = args && (
    <section key={key} aria-label="JSON" className={classes.column}>
      <div className={classes.paneHead}>
        <h3>JSON</h3>
        {subject.kind !== 'request' && <MetaButton subject={subject} />}
        {jsonActions}
      </div>
      <JsonEditor
        className={classes.editor}
        label="Arguments as JSON"
        value={args.text}
        onChange={args.setText}
      />
      <ArgumentNotes error={args.error} incomplete={args.incomplete} problems={args.problems} />
    </section>
  )
  const asking = (covered: ReactNode): ReactNode => (
    <OwnQuestion source={subject.source} runId={run?.id}>
      {covered}
    </OwnQuestion>
  )

  if (roomy) {
    return (
      <Panes key="roomy" label="Width beside a large result" orientation="horizontal" share={38}>
        {asking(
          editor ? (
            <Panes label="Height of the form" orientation="vertical" share={66}>
              {form}
              {editor}
            </Panes>
          ) : (
            form
          ),
        )}
        {result}
      </Panes>
    )
  }
  return (
    <Panes label="Width of the form" orientation="horizontal" share={48}>
      {asking(form)}
      <Panes label="Height of the JSON" orientation="vertical" share={44}>
        {editor}
        {result}
      </Panes>
    </Panes>
  )
}
