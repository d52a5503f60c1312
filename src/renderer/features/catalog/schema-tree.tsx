import { Anchor, Text, UnstyledButton } from '@mantine/core'
import { IconChevronDown, IconChevronRight } from '@tabler/icons-react'
import { type ReactNode, useMemo, useState } from 'react'
import { ClampedText } from '../../components/clamped-text.tsx'
import {
  constraintTexts,
  keywordText,
  typeText,
  valueText,
  variantText,
} from '../../components/json/shape-text.ts'
import { type Shape, shapeOf } from '../../components/json/shape.ts'
import { Untrusted } from '../../components/untrusted.tsx'
import classes from './catalog.module.css'

const BRANCHES_AT_A_TIME = 30
const LISTED_VALUES = 12

interface Branch {
  name: string
  required?: boolean
  /** Called only for a branch that is shown. */
  shape: () => Shape
}

/** An array shows its item's branches as its own. */
function innermost(shape: Shape, root: unknown): Shape {
  return shape.kind === 'array' ? shapeOf(shape.items, root) : shape
}

function branchesOf(outer: Shape, root: unknown): Branch[] {
  const shape = innermost(outer, root)
  if (shape.kind === 'array') return [{ name: 'Each item', shape: () => shape }]
  if (shape.kind === 'union') {
    return shape.variants
      .filter(
        (variant) =>
          ['object', 'array', 'choice'].includes(variant.kind) &&
          typeText(variant, root) !== 'null',
      )
      .map((variant) => ({ name: `As ${variantText(variant, root)}`, shape: () => variant }))
  }
  if (shape.kind !== 'object') return []
  const others = typeof shape.others === 'object' && shapeOf(shape.others, root).kind !== 'json'
  return [
    ...shape.properties,
    ...(others ? [{ name: 'Any other name', schema: shape.others }] : []),
  ].map(({ schema, ...property }) => ({ ...property, shape: () => shapeOf(schema, root) }))
}

function notesOf(shape: Shape, root: unknown): string[] {
  const item = innermost(shape, root)
  const values = item.kind === 'choice' && item.values.length > 1 ? item.values : []
  const more = values.length > LISTED_VALUES ? ` and ${values.length - LISTED_VALUES} more` : ''
  const fallback = shape.keywords.default
  return [
    ...(values.length > 0
      ? [values.slice(0, LISTED_VALUES).map(valueText).join(' | ') + more]
      : []),
    ...(fallback === undefined ? [] : [`default ${valueText(fallback)}`]),
    ...constraintTexts(shape),
  ]
}

function Node({ branch, root }: { branch: Branch; root: unknown }): ReactNode {
  const [open, setOpen] = useState(false)
  const shape = useMemo(() => branch.shape(), [branch])
  const branches = useMemo(() => branchesOf(shape, root), [shape, root])
  const description = keywordText(shape, 'description')
  const notes = notesOf(shape, root)
  const Chevron = open ? IconChevronDown : IconChevronRight
  const heading = (
    <>
      <b>
        <Untrusted mono text={branch.name} />
      </b>
      {branch.required && <span className={classes.required}>required</span>}
      <span>{typeText(shape, root)}</span>
    </>
  )
  return (
    <li>
      {branches.length > 0 ? (
        <UnstyledButton
          className={classes.node}
          aria-expanded={open}
          onClick={() => setOpen(!open)}
        >
          <Chevron size={13} />
          {heading}
        </UnstyledButton>
      ) : (
        <div className={classes.node}>{heading}</div>
      )}
      {description && <ClampedText text={description} lines={2} />}
      {notes.length > 0 && (
        <div className={classes.notes}>
          <Untrusted text={notes.join(' · ')} />
        </div>
      )}
      {open && <Branches branches={branches} root={root} />}
    </li>
  )
}

function Branches({ branches, root }: { branches: Branch[]; root: unknown }): ReactNode {
  const [shown, setShown] = useState(BRANCHES_AT_A_TIME)
  return (
    <ul className={classes.tree}>
      {branches.slice(0, shown).map((branch, at) => (
        <Node key={at} branch={branch} root={root} />
      ))}
      {branches.length > shown && (
        <li>
          <Anchor component="button" size="xs" onClick={() => setShown(shown + BRANCHES_AT_A_TIME)}>
            Show more ({branches.length - shown} left)
          </Anchor>
        </li>
      )}
    </ul>
  )
}

/** A schema as a tree that opens a level at a time, so it may refer to itself. */
export function SchemaTree({ schema }: { schema: unknown }): ReactNode {
  const branches = useMemo(() => branchesOf(shapeOf(schema, schema), schema), [schema])
  return branches.length > 0 ? (
    <Branches branches={branches} root={schema} />
  ) : (
    <Text c="dimmed">None declared.</Text>
  )
}
