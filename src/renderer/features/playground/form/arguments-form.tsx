import { Text } from '@mantine/core'
import { useCallbackRef } from '@mantine/hooks'
import { type ReactNode, use, useMemo, useState } from 'react'
import type { JsonObject } from '../../../../mcp/json.ts'
import { shapeOf } from '../../../components/json/shape.ts'
import type { Problem } from '../problems/find.ts'
import { CompletedEditor } from './completed.tsx'
import { ArrayEditor, ObjectEditor, UnionEditor } from './containers.tsx'
import { type Complete, type FieldEditorProps, FormContext } from './context.ts'
import { AnyEditor, BooleanEditor, ChoiceEditor, NumberEditor, TextEditor } from './scalars.tsx'
import { formCanShow, isEcho } from './values.ts'

/**
 * The editor is chosen anew only when the value comes from elsewhere. Changing it over a value that
 * was typed into it would take the focus away after the first key.
 */
function Editor(props: FieldEditorProps): ReactNode {
  const { shape, value, path } = props
  const [given, setGiven] = useState<{ value: unknown; asJson: boolean }>()
  const asJson =
    given && isEcho(given, value) ? given.asJson : !formCanShow(shape, value, path.length)
  const onChange = (next: unknown): void => {
    setGiven({ value: next, asJson })
    props.onChange(next)
  }
  const Chosen = asJson || shape.kind === 'json' ? AnyEditor : ShapedEditor
  return <Chosen {...props} onChange={onChange} />
}

function ShapedEditor(props: FieldEditorProps): ReactNode {
  const { shape } = props
  const { complete } = use(FormContext)
  switch (shape.kind) {
    case 'object':
      return <ObjectEditor {...props} shape={shape} />
    case 'array':
      return <ArrayEditor {...props} shape={shape} />
    case 'union':
      return <UnionEditor {...props} shape={shape} />
    case 'choice':
      return <ChoiceEditor {...props} shape={shape} />
    case 'boolean':
      return <BooleanEditor {...props} />
    case 'string':
      return complete ? (
        <CompletedEditor {...props} complete={complete} />
      ) : (
        <TextEditor {...props} />
      )
    default:
      return <NumberEditor {...props} />
  }
}

interface ArgumentsFormProps {
  schema: unknown
  value: JsonObject
  problems: Problem[] | null | undefined
  complete?: Complete
  titled?: boolean
  /** Shown for a schema without fields. */
  empty: string
  onChange: (value: unknown) => void
}

/** Fields for an object's schema. It changes only the value that the user edits. */
export function ArgumentsForm({
  schema,
  value,
  problems,
  complete,
  titled,
  empty,
  onChange,
}: ArgumentsFormProps): ReactNode {
  const shape = useMemo(() => shapeOf(schema, schema), [schema])
  const latest = useCallbackRef(complete)
  const completer = complete && latest
  const form = useMemo(
    () => ({ root: schema, problems: problems ?? [], Editor, complete: completer, titled }),
    [schema, problems, completer, titled],
  )
  if (shape.kind !== 'object' || !formCanShow(shape, value, 0)) {
    return (
      <Text size="sm" c="dimmed">
        A form cannot show these arguments. Edit them as JSON.
      </Text>
    )
  }
  const invitesOthers = Boolean(shape.keywords.additionalProperties)
  if (shape.properties.length === 0 && Object.keys(value).length === 0 && !invitesOthers) {
    return (
      <Text size="sm" c="dimmed">
        {empty}
      </Text>
    )
  }
  return (
    <FormContext value={form}>
      <ObjectEditor shape={shape} value={value} path={[]} onChange={onChange} />
    </FormContext>
  )
}
