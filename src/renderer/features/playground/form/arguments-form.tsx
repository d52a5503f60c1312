import { Text } from '@mantine/core'
import { type ReactNode, useMemo, useState } from 'react'
import type { JsonObject } from '../../../../mcp/json.ts'
import { shapeOf } from '../../../components/json/shape.ts'
import type { Problem } from '../problems/find.ts'
import { ArrayEditor, ObjectEditor, UnionEditor } from './containers.tsx'
import { type FieldEditorProps, FormContext } from './context.ts'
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
      return <TextEditor {...props} />
    default:
      return <NumberEditor {...props} />
  }
}

interface ArgumentsFormProps {
  schema: unknown
  value: JsonObject
  problems: Problem[]
  onChange: (value: unknown) => void
}

/** Fields for a Tool's input schema. It changes only the value that the user edits. */
export function ArgumentsForm({
  schema,
  value,
  problems,
  onChange,
}: ArgumentsFormProps): ReactNode {
  const shape = useMemo(() => shapeOf(schema, schema), [schema])
  const form = useMemo(() => ({ root: schema, problems, Editor }), [schema, problems])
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
        This Tool declares no arguments.
      </Text>
    )
  }
  return (
    <FormContext value={form}>
      <ObjectEditor shape={shape} value={value} path={[]} onChange={onChange} />
    </FormContext>
  )
}
