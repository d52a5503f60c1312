import { parseObject } from '../../../../../mcp/json.ts'
import { hasInvisible, revealed, REVEALED } from '../../../../../shared/invisible.ts'
import { counted } from '../../../../../shared/text.ts'
import { mapInSlices } from '../../../base/pacing.ts'
import { isOverNested } from '../../../tenant/compatibility/definition.ts'
import { type Breach, type Greeted, warning } from './rule.ts'

const SHOWN = 3

function* inText(text: string, path: string[]): Iterable<Breach> {
  if (!hasInvisible(text)) return
  const marks = revealed(text).match(REVEALED) ?? []
  const kinds = [...new Set(marks)]
  const shown = `${kinds.slice(0, SHOWN).join(' ')}${kinds.length > SHOWN ? ' …' : ''}`
  yield warning('toolSafety', path, {
    message: `This text has ${counted(marks.length, 'invisible character')}, which a model reads and a person does not see: ${shown}`,
    fix: 'Remove them. If you did not put them there, find out where the text came from.',
  })
}

function* inValue(value: unknown, path: string[]): Iterable<Breach> {
  if (typeof value === 'string') yield* inText(value, path)
  if (typeof value !== 'object' || value === null) return
  for (const [key, member] of Object.entries(value)) {
    yield* inText(key, [...path, key])
    yield* inValue(member, [...path, key])
  }
}

/** Printable ASCII with no escape for anything else hides nothing, which saves the walk. */
function mayHide(json: string): boolean {
  return /[^\t\n\r -~]|\\[ubf]/.test(json) && !isOverNested(json)
}

export async function* hiddenText({ prober, lists }: Greeted): AsyncIterable<Breach> {
  const { json } = prober.greeting
  if (mayHide(json)) yield* inValue(parseObject(json), ['handshake'])
  for (const { member, entries } of lists) {
    const found = await mapInSlices(entries, (entry) =>
      mayHide(entry.json) ? [...inValue(entry.value, [member, entry.label])] : [],
    )
    yield* found.flat()
  }
}
