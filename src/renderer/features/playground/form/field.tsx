import { CloseButton } from '@mantine/core'
import { useCallbackRef } from '@mantine/hooks'
import { IconAlertTriangle } from '@tabler/icons-react'
import { memo, type ReactNode, use, useMemo } from 'react'
import { ClampedText } from '../../../components/clamped-text.tsx'
import { constraintTexts, keywordText, typeText } from '../../../components/json/shape-text.ts'
import { shapeOf } from '../../../components/json/shape.ts'
import { Untrusted } from '../../../components/untrusted.tsx'
import { fieldId, FormContext, pathText } from './context.ts'
import { sameJson } from './values.ts'
import classes from './form.module.css'

interface FieldProps {
  label: string
  schema: unknown
  required?: boolean
  value: unknown
  path: string[]
  onChange: (value: unknown) => void
  onRemove: () => void
}

function FieldBody({
  label,
  schema,
  required,
  value,
  path,
  onChange,
  onRemove,
}: FieldProps): ReactNode {
  const { root, problems, Editor, titled } = use(FormContext)
  const shape = useMemo(() => shapeOf(schema, root), [schema, root])
  const facts = useMemo(() => [typeText(shape, root), ...constraintTexts(shape)], [shape, root])
  const title = titled ? keywordText(shape, 'title') : undefined
  const description = keywordText(shape, 'description')
  // A missing value is already marked as required, and needs no scolding before it is typed.
  const problem =
    value === undefined ? undefined : problems.find((each) => sameJson(each.path, path))
  return (
    <div className={classes.field}>
      <div className={classes.heading}>
        <label htmlFor={fieldId(path)} className={classes.name} data-title={Boolean(title)}>
          <Untrusted text={title ?? label} />
        </label>
        {required && (
          <span className={classes.required} data-missing={value === undefined || undefined}>
            required
          </span>
        )}
        <span className={classes.facts}>{facts.join(' · ')}</span>
        {value !== undefined && (
          <CloseButton size="xs" aria-label={`Remove ${pathText(path)}`} onClick={onRemove} />
        )}
      </div>
      {description && <ClampedText text={description} lines={2} />}
      <Editor shape={shape} value={value} path={path} onChange={onChange} />
      {problem && (
        <div className={classes.problem}>
          <IconAlertTriangle size={13} aria-hidden /> {problem.message}
        </div>
      )}
    </div>
  )
}

const StillField = memo(
  FieldBody,
  (a, b) =>
    a.schema === b.schema &&
    a.required === b.required &&
    sameJson(a.path, b.path) &&
    sameJson(a.value, b.value),
)

/**
 * One property or item: its name, type and description, its editor, and any warning. Every key
 * press parses the arguments anew, so a field is drawn again only when its own value differs.
 */
export function Field({ onChange, onRemove, ...field }: FieldProps): ReactNode {
  return (
    <StillField
      {...field}
      onChange={useCallbackRef(onChange)}
      onRemove={useCallbackRef(onRemove)}
    />
  )
}
