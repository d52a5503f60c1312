import { hash } from 'node:crypto'
import type { SourceKind } from '../../../../shared/domain.ts'
import { snakeCase } from './snake-case.ts'

/** Leaves room for the prefix that clients add. */
const NAME_LENGTH = 48
const SHORTEST_SOURCE_PART = 8
const SUFFIX_DIGITS = 6
const MOST_SUFFIX_DIGITS = 24

export interface NamedTool {
  kind: SourceKind
  sourceId: string
  sourceName: string
  nativeName: string
}

interface Draft {
  tool: NamedTool
  toolPart: string
  /** Empty until the Tool is qualified. */
  sourcePart: string
  /** The length of the suffix; 0 for none. */
  digits: number
  /** Whether the suffix is there to tell it from another Tool. */
  ambiguous: boolean
  name: string
}

/** Model names for all retained compatible Tools, in the order given and independent of it. */
export function assignModelNames(
  tools: readonly NamedTool[],
): { name: string; note: string | null }[] {
  const namePart = nameParts()
  const drafts = tools.map((tool) => plainDraft(tool, namePart(tool.nativeName)))
  qualifyCollisions(drafts, namePart)
  for (const draft of drafts) {
    if (draft.ambiguous || draft.name.length > NAME_LENGTH) lengthenSuffix(draft)
  }
  separateSuffixed(drafts)
  return drafts.map((draft) => ({ name: draft.name, note: noteOn(draft) }))
}

/** Remembers its answers, since names repeat across Sources. */
function nameParts(): (text: string) => string {
  const parts = new Map<string, string>()
  return (text) => {
    let part = parts.get(text)
    if (part === undefined) parts.set(text, (part = snakeCase(text) || 'tool'))
    return part
  }
}

function joined(kind: SourceKind, sourcePart: string, toolPart: string): string {
  return sourcePart === '' ? `${kind}_${toolPart}` : `${kind}_${sourcePart}_${toolPart}`
}

function plainDraft(tool: NamedTool, toolPart: string): Draft {
  const name = joined(tool.kind, '', toolPart)
  return { tool, toolPart, sourcePart: '', digits: 0, ambiguous: false, name }
}

/** The groups of Tools that share a name. */
function collisions(drafts: Draft[]): Draft[][] {
  const holders = new Map<string, Draft>()
  const groups = new Map<Draft, Draft[]>()
  for (const draft of drafts) {
    const holder = holders.get(draft.name)
    if (!holder) holders.set(draft.name, draft)
    else if (!groups.get(holder)?.push(draft)) groups.set(holder, [holder, draft])
  }
  return [...groups.values()]
}

function qualifyCollisions(drafts: Draft[], namePart: (text: string) => string): void {
  const queue = collisions(drafts).flat()
  if (queue.length === 0) return
  const byPlainName = new Map(drafts.map((draft) => [draft.name, draft]))
  // The queue grows as qualified names meet plain ones; each Tool is qualified at most once.
  for (const draft of queue) {
    if (draft.sourcePart !== '') continue
    draft.sourcePart = namePart(draft.tool.sourceName)
    draft.name = joined(draft.tool.kind, draft.sourcePart, draft.toolPart)
    const met = byPlainName.get(draft.name)
    if (met) queue.push(met)
  }
  const qualified = drafts.filter((draft) => draft.sourcePart !== '')
  for (const draft of collisions(qualified).flat()) draft.ambiguous = true
}

/** A suffixed name can still meet any other name. Names without a suffix give way last. */
function separateSuffixed(drafts: Draft[]): void {
  for (let changed = drafts.some((draft) => draft.digits > 0); changed;) {
    changed = false
    for (const group of collisions(drafts)) {
      const open = group.filter((draft) => draft.digits < MOST_SUFFIX_DIGITS)
      const suffixed = open.filter((draft) => draft.digits > 0)
      for (const draft of suffixed.length > 0 ? suffixed : open) {
        lengthenSuffix(draft)
        changed = true
      }
    }
  }
}

function cut(part: string, length: number): string {
  return part.slice(0, part[length - 1] === '_' ? length - 1 : length)
}

function excessOf(draft: Draft, sourcePart: string): number {
  return joined(draft.tool.kind, sourcePart, draft.toolPart).length + 1 + draft.digits - NAME_LENGTH
}

function lengthenSuffix(draft: Draft): void {
  const { kind, sourceId, nativeName } = draft.tool
  draft.digits = Math.max(SUFFIX_DIGITS, draft.digits + 1)
  const sourceRoom = draft.sourcePart.length - excessOf(draft, draft.sourcePart)
  const sourcePart = cut(draft.sourcePart, Math.max(SHORTEST_SOURCE_PART, sourceRoom))
  const toolPart = cut(draft.toolPart, draft.toolPart.length - excessOf(draft, sourcePart))
  const suffix = hash('sha256', `${sourceId}\n${nativeName}`).slice(0, draft.digits)
  draft.name = `${joined(kind, sourcePart, toolPart)}_${suffix}`
}

function noteOn(draft: Draft): string | null {
  const { tool, sourcePart, toolPart, digits, ambiguous } = draft
  if (sourcePart === '' && digits === 0) return null
  const shortened = digits > 0 && excessOf(draft, sourcePart) > 0
  const notes: string[] = []
  if (sourcePart !== '') {
    const plain = joined(tool.kind, '', toolPart)
    notes.push(`Another Tool would also be called ${plain}, so the Source’s name was added.`)
  }
  if (shortened) notes.push(`The name was cut to ${NAME_LENGTH} characters and given a suffix.`)
  if (ambiguous || (digits > 0 && !shortened)) {
    notes.push('The suffix tells it from a Tool that would still have the same name.')
  }
  return notes.join(' ')
}
