import { Button, NativeSelect, TextInput } from '@mantine/core'
import { IconPlus } from '@tabler/icons-react'
import { type ReactNode, use, useState } from 'react'
import { isJsonObject } from '../../../../mcp/json.ts'
import { tagOf, variantText } from '../../../components/json/shape-text.ts'
import { member, type Property, shapeOf } from '../../../components/json/shape.ts'
import { type FieldEditorProps, FormContext, pathText } from './context.ts'
import { Field } from './field.tsx'
import { bestVariant, blank, isEcho, sameJson, seed, withMember } from './values.ts'
import classes from './form.module.css'

const FIELDS_AT_A_TIME = 30

function AddButton(props: { label: string; name?: string; onClick: () => void }): ReactNode {
  return (
    <Button
      variant="default"
      size="compact-xs"
      className={classes.start}
      leftSection={<IconPlus size={12} />}
      aria-label={props.name}
      onClick={props.onClick}
    >
      {props.label}
    </Button>
  )
}

function NewProperty({
  path,
  onAdd,
}: {
  path: string[]
  onAdd: (name: string) => void
}): ReactNode {
  const [name, setName] = useState('')
  const add = (): void => {
    if (name !== '') onAdd(name)
    setName('')
  }
  return (
    <div className={classes.newProperty}>
      <TextInput
        size="xs"
        placeholder="Property name"
        aria-label={`New property of ${pathText(path) || 'the arguments'}`}
        value={name}
        onChange={({ target }) => setName(target.value)}
        onKeyDown={({ key }) => key === 'Enter' && add()}
      />
      <Button variant="default" size="xs" disabled={name === ''} onClick={add}>
        Add
      </Button>
    </div>
  )
}

/** An object opens only once it has a value, so a schema that refers to itself ends somewhere. */
export function ObjectEditor({
  shape,
  value,
  path,
  tag,
  onChange,
}: FieldEditorProps<'object'>): ReactNode {
  const { root } = use(FormContext)
  const [shown, setShown] = useState(FIELDS_AT_A_TIME)
  // A field beyond the first few is shown for its value, and must stay while it is being retyped.
  const [edited, setEdited] = useState<ReadonlySet<string>>(new Set())
  if (!isJsonObject(value)) {
    return (
      <AddButton
        label="Fill in"
        name={`Fill in ${pathText(path)}`}
        onClick={() => onChange(seed(shape, root))}
      />
    )
  }
  const set = (name: string, next: unknown): void => {
    if (!edited.has(name)) setEdited(new Set(edited).add(name))
    onChange(withMember(value, name, next))
  }
  const declared = shape.properties
    .filter(({ name }) => name !== tag)
    .toSorted((a, b) => Number(b.isTag ?? b.required) - Number(a.isTag ?? a.required))
  const names = new Set(shape.properties.map(({ name }) => name))
  const others = Object.keys(value)
    .filter((name) => !names.has(name))
    .map((name): Property => ({ name, schema: shape.others, required: false }))
  const fields = [
    ...declared.filter(
      ({ name }, at) => at < shown || Object.hasOwn(value, name) || edited.has(name),
    ),
    ...others,
  ]
  const hidden = declared.length + others.length - fields.length
  const emptyOther = (): unknown => blank(shapeOf(shape.others, root), root)
  return (
    <div className={path.length > 0 ? classes.nested : classes.fields}>
      {fields.map(({ name, schema, required }) => (
        <Field
          key={name}
          label={name}
          schema={schema}
          required={required}
          value={member(value, name)}
          path={[...path, name]}
          onChange={(next) => set(name, next === undefined && !names.has(name) ? '' : next)}
          onRemove={() => set(name, undefined)}
        />
      ))}
      {hidden > 0 && (
        <AddButton
          label={`Show more (${hidden} left)`}
          onClick={() => setShown(shown + FIELDS_AT_A_TIME)}
        />
      )}
      {shape.others !== undefined && (
        <NewProperty
          path={path}
          onAdd={(name) => Object.hasOwn(value, name) || set(name, emptyOther())}
        />
      )}
    </div>
  )
}

export function ArrayEditor({
  shape,
  value,
  path,
  onChange,
}: FieldEditorProps<'array'>): ReactNode {
  const { root } = use(FormContext)
  const items: unknown[] = Array.isArray(value) ? value : []
  return (
    <div className={items.length > 0 ? classes.nested : classes.fields}>
      {items.map((item, at) => (
        <Field
          key={at}
          label={`[${at}]`}
          schema={shape.items}
          value={item}
          path={[...path, String(at)]}
          onChange={(next) => onChange(items.with(at, next === undefined ? '' : next))}
          onRemove={() => onChange(items.toSpliced(at, 1))}
        />
      ))}
      <AddButton
        label="Add item"
        name={`Add item to ${pathText(path)}`}
        onClick={() => onChange([...items, blank(shapeOf(shape.items, root), root)])}
      />
    </div>
  )
}

interface Picked {
  index: number
  value: unknown
  /** What was entered under each variant, which comes back when it is picked again. */
  entered: ReadonlyMap<number, unknown>
}

/** The variant follows the value, except that the user's own pick holds while they fill it in. */
export function UnionEditor({
  shape,
  value,
  path,
  onChange,
}: FieldEditorProps<'union'>): ReactNode {
  const { root, Editor } = use(FormContext)
  const [last, setLast] = useState<Picked>()
  const picked =
    last && last.index < shape.variants.length && isEcho(last, value) ? last : undefined
  const index = picked?.index ?? bestVariant(shape.variants, value, root)
  const variant = shape.variants[index]
  const tag = variant && tagOf(variant, root)
  const isContainer = variant?.kind === 'object' || variant?.kind === 'array'
  const change = (at: number, next: unknown): void => {
    setLast({ index: at, value: next, entered: new Map(picked?.entered).set(index, value) })
    onChange(next)
  }
  const pick = (at: number): void => {
    const chosen = shape.variants[at]
    if (chosen) change(at, picked?.entered.get(at) ?? seed(chosen, root))
  }
  return (
    <div
      className={classes.union}
      data-stacked={(typeof value === 'object' && isContainer) || undefined}
      data-container={isContainer || undefined}
    >
      <NativeSelect
        size="xs"
        aria-label={`Kind of ${pathText(path)}`}
        value={index}
        onChange={({ target }) => pick(Number(target.value))}
      >
        {shape.variants.map((each, at) => (
          <option key={at} value={at}>
            {variantText(each, root)}
          </option>
        ))}
      </NativeSelect>
      {variant && (
        <Editor
          key={index}
          tag={tag && sameJson(member(value, tag.name), tag.value) ? tag.name : undefined}
          shape={variant}
          value={value}
          path={path}
          onChange={(next) => change(index, next)}
        />
      )}
    </div>
  )
}
