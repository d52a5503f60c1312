import type { CatalogDiff, ToolChange } from '../../../../../shared/contract/history.ts'
import { mapInSlices } from '../../../base/pacing.ts'
import { toolChange, type ComparedTool } from './tool-change.ts'

/** The Tools that differ: breaking changes first, then by name. */
export async function diffCatalogs(
  before: readonly ComparedTool[],
  after: readonly ComparedTool[],
): Promise<CatalogDiff> {
  const olds = new Map(before.map((tool) => [tool.name, tool]))
  const news = new Map(after.map((tool) => [tool.name, tool]))
  const names = [...new Set([...olds.keys(), ...news.keys()])].toSorted()
  const compared = await mapInSlices(names, (name) =>
    toolChange(name, olds.get(name), news.get(name)),
  )
  const tools = compared
    .filter(({ kind, changes }) => kind !== 'changed' || changes.length > 0)
    .toSorted((a, b) => Number(b.breaking) - Number(a.breaking))
  const count = (kind: ToolChange['kind']): number =>
    tools.filter((tool) => tool.kind === kind).length
  return {
    added: count('added'),
    removed: count('removed'),
    changed: count('changed'),
    breaking: tools.filter((tool) => tool.breaking).length,
    tools,
  }
}
