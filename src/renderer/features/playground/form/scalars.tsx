import { NativeSelect, SegmentedControl, Textarea, TextInput } from '@mantine/core'
import { type ReactNode, useState } from 'react'
import { valueText } from '../../../components/json/shape-text.ts'
import { type FieldEditorProps, fieldId, pathText } from './context.ts'
import { argumentsText, isEcho, isNumber, jsonOrText, sameJson } from './values.ts'
import classes from './form.module.css'

function inputProps({ shape, value, path }: FieldEditorProps): {
  id: string
  'aria-label': string
  size: 'xs'
  placeholder: string
} {
  const fallback = shape.keywords.default
  const placeholder =
    value === '' ? 'Empty text' : fallback === undefined ? '' : `Default: ${valueText(fallback)}`
  return { id: fieldId(path), 'aria-label': pathText(path), size: 'xs', placeholder }
}

/** A text area, because a one-line input would drop the line breaks of a value. */
export function TextEditor(props: FieldEditorProps): ReactNode {
  return (
    <Textarea
      {...inputProps(props)}
      rows={1}
      spellCheck={false}
      classNames={{ input: classes.growing }}
      value={typeof props.value === 'string' ? props.value : ''}
      onChange={({ target }) => props.onChange(target.value || undefined)}
    />
  )
}

/** Never rounds, clamps or refuses: what is not a number is sent as the text that was typed. */
export function NumberEditor(props: FieldEditorProps): ReactNode {
  const { value, onChange } = props
  const change = (text: string): void => {
    const typed = jsonOrText(text)
    onChange(isNumber(typed) ? typed : text || undefined)
  }
  return (
    <TextInput
      {...inputProps(props)}
      inputMode="decimal"
      value={typeof value === 'string' ? value : (JSON.stringify(value) ?? '')}
      onChange={({ target }) => change(target.value)}
    />
  )
}

export function BooleanEditor({ shape, value, onChange, path }: FieldEditorProps): ReactNode {
  const fallback = shape.keywords.default
  const unset = {
    value: '',
    label: typeof fallback === 'boolean' ? `Default (${fallback})` : 'Not set',
  }
  return (
    <SegmentedControl
      size="xs"
      className={classes.start}
      aria-label={pathText(path)}
      data={[unset, 'true', 'false']}
      value={typeof value === 'boolean' ? String(value) : ''}
      onChange={(chosen) => onChange(chosen === '' ? undefined : chosen === 'true')}
    />
  )
}

export function ChoiceEditor(props: FieldEditorProps<'choice'>): ReactNode {
  const { shape, value, onChange } = props
  const { placeholder, ...input } = inputProps({ ...props, value: undefined })
  const isListed = value === undefined || shape.values.some((each) => sameJson(each, value))
  const values = isListed ? shape.values : [...shape.values, value]
  return (
    <NativeSelect
      {...input}
      classNames={{ input: value === undefined ? classes.unset : undefined }}
      value={values.findIndex((each) => sameJson(each, value))}
      onChange={({ target }) => onChange(values[Number(target.value)])}
    >
      <option value={-1}>{placeholder || 'Not set'}</option>
      {values.map((each, at) => (
        <option key={at} value={at}>
          {valueText(each)}
        </option>
      ))}
    </NativeSelect>
  )
}

/** For what a form cannot express. It keeps the user's own spacing while the value is theirs. */
export function AnyEditor(props: FieldEditorProps): ReactNode {
  const { shape, value, onChange } = props
  const [typed, setTyped] = useState<{ text: string; value: unknown }>()
  const change = (text: string): void => {
    const read = jsonOrText(text)
    // Over a `null` in a text field, 250 means the text, as it would in the field's own editor.
    const isText = shape.kind === 'string' && (isNumber(read) || typeof read === 'boolean')
    const next = text === '' ? undefined : isText ? text : read
    setTyped({ text, value: next })
    onChange(next)
  }
  const input = inputProps(props)
  return (
    <Textarea
      {...input}
      placeholder={input.placeholder || 'JSON, or plain text'}
      rows={1}
      spellCheck={false}
      classNames={{ input: `${classes.growing} ${classes.code}` }}
      value={typed && isEcho(typed, value) ? typed.text : (argumentsText(value) ?? '')}
      onChange={({ target }) => change(target.value)}
    />
  )
}
