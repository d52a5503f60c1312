import { createContext, type ReactNode } from 'react'
import type { Shape } from '../../../components/json/shape.ts'
import type { Problem } from '../problems/find.ts'

export interface FieldEditorProps<Kind extends Shape['kind'] = Shape['kind']> {
  shape: Shape & { kind: Kind }
  /** Undefined when the argument is left out. */
  value: unknown
  onChange: (value: unknown) => void
  path: string[]
  /** A property that the union around this object already shows. */
  tag?: string
}

/** Asks the server which values a field could take, given what is typed in it. */
export type Complete = (
  field: string,
  typed: string,
) => Promise<{ values: string[]; has_more: boolean }>

interface Form {
  complete?: Complete
  /** Fields go by their titles, as in a form that is meant for a person. */
  titled?: boolean
  /** The input schema, which references are relative to. */
  root: unknown
  problems: Problem[]
  /** Passed down, since the editors of containers and the editor of any value need each other. */
  Editor: (props: FieldEditorProps) => ReactNode
}

export const FormContext = createContext<Form>({
  root: undefined,
  problems: [],
  Editor: () => null,
})

/** `items[0].book_id`: a field's accessible name, and its name in a warning. */
export function pathText(path: string[]): string {
  return path.map((key, at) => (/^\d+$/.test(key) ? `[${key}]` : at > 0 ? `.${key}` : key)).join('')
}

export function fieldId(path: string[]): string {
  return `argument-${encodeURIComponent(JSON.stringify(path))}`
}
