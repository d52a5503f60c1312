import { useMemo, useState } from 'react'
import { type JsonObject, parseExact } from '../../../../mcp/json.ts'
import { shapeOf } from '../../../components/json/shape.ts'
import { type Problems, useProblems } from '../form/use-problems.ts'
import { argumentsText, readArguments, seed } from '../form/values.ts'
import { changeBench, heldBecause, type Incomplete, useBench, useBenches } from './benches.ts'

export interface TypedArguments {
  schema: unknown
  text: string
  setText: (text: string) => void
  /** What Reset puts back. */
  startingText: string
  /** What a run sends. */
  json: string
  /** The last that the text was a JSON object. */
  value: JsonObject
  error: string | undefined
  problems: Problems | undefined
  incomplete: Incomplete['why'] | undefined
}

/** The arguments on one bench. The JSON text is what is sent; the form is a view of it. */
export function useArguments(key: string, schemaJson: string): TypedArguments {
  const store = useBenches()
  const bench = useBench(key)
  const schema = useMemo(() => parseExact(schemaJson), [schemaJson])
  const startingText = useMemo(
    () => argumentsText(seed(shapeOf(schema, schema), schema) ?? {}),
    [schema],
  )
  const text = bench?.text ?? startingText
  const args = useMemo(() => readArguments(text), [text])
  const value = 'value' in args ? args.value : undefined
  const [kept, keep] = useState({ key, value: value ?? {} })
  if (kept.key !== key || (value && value !== kept.value)) keep({ key, value: value ?? {} })
  const json = text.trim() === '' ? '{}' : text
  return {
    schema,
    text,
    setText: (next) =>
      changeBench(store, key, { text: next, unsent: next !== startingText && next.trim() !== '' }),
    startingText,
    json,
    value: value ?? kept.value,
    error: 'error' in args ? args.error : undefined,
    problems: useProblems(schemaJson, value && json),
    incomplete: heldBecause(bench),
  }
}
