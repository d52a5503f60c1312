import { NativeSelect, SegmentedControl, Textarea, TextInput } from '@mantine/core'
import { type ReactNode, use, useState } from 'react'
import { listOf, objectOf } from '../../../../mcp/json.ts'
import { keywordText, valueText } from '../../../components/json/shape-text.ts'
import { type FieldEditorProps, fieldId, FormContext, pathText } from './context.ts'
import { argumentsText, isEcho, isNumber, jsonOrText, sameJson } from './values.ts'
import classes from './form.module.css'

export function useInputProps({ shape, value, path }: FieldEditorProps): {
  id: string
  'aria-label': string
  size: 'xs'
  placeholder: string
} {
  const title = use(FormContext).titled ? keywordText(shape, 'title') : undefined
  const fallback = shape.keywords.default
  const placeholder =
    value === '' ? 'Empty text' : fallback === undefined ? '' : `Default: ${valueText(fallback)}`
  return { id: fieldId(path), 'aria-label': title ?? pathText(path), size: 'xs', placeholder }
}

/** A text area, because a one-line input would drop the line breaks of a value. */
export function TextEditor(props: FieldEditorProps): ReactNode {
  return (
    <Textarea
      {...useInputProps(props)}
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
      {...useInputProps(props)}
      inputMode="decimal"
      value={typeof value === 'string' ? value : (JSON.stringify(value) ?? '')}
      onChange={({ target }) => change(target.value)}
    />
  )
}

export function BooleanEditor(props: FieldEditorProps): ReactNode {
  const { shape, value, onChange } = props
  const fallback = shape.keywords.default
  const unset = {
    value: '',
    label: typeof fallback === 'boolean' ? `Default (${fallback})` : 'Not set',
  }
  return (
    <SegmentedControl
      size="xs"
      className={classes.start}
      aria-label={useInputProps(props)['aria-label']}
      data={[unset, 'true', 'false']}
      value={typeof value === 'boolean' ? String(value) : ''}
      onChange={(chosen) => onChange(chosen === '' ? undefined : chosen === 'true')}
    />
  )
}

/** A schema names its choices in `oneOf` or `anyOf`, or in the older `enumNames`. */
function choiceText({ keywords }: FieldEditorProps['shape'], value: unknown): string {
  const branches = listOf(keywords.oneOf ?? keywords.anyOf).map(objectOf)
  const title =
    branches.find((branch) => branch.const === value)?.title ??
    listOf(keywords.enumNames)[listOf(keywords.enum).indexOf(value)]
  return typeof title === 'string' && title !== value
    ? `${valueText(title)} (${valueText(value)})`
    : valueText(value)
}

export function ChoiceEditor(props: FieldEditorProps<'choice'>): ReactNode {
  const { shape, value, onChange } = props
  const { placeholder, ...input } = useInputProps({ ...props, value: undefined })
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
          {choiceText(shape, each)}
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
  const input = useInputProps(props)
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
