// Fails when folders of src/ import each other in a circle, by type imports too. dependency-cruiser's
// own folder rule ignores what a folder and its subfolders import from each other.
import { dirname } from 'node:path/posix'
import { cruise } from 'dependency-cruiser'
import config from '../.dependency-cruiser.js'

/** For each folder, the folders that it imports, each with one import as the evidence. */
type Graph = Map<string, Map<string, string>>

async function readGraph(): Promise<Graph> {
  const { output } = await cruise(['src'], { ...config.options, includeOnly: '^src/' })
  if (typeof output === 'string') throw new Error(output)
  const graph: Graph = new Map()
  for (const { source, dependencies } of output.modules) {
    const imported = graph.get(dirname(source)) ?? new Map<string, string>()
    graph.set(dirname(source), imported)
    for (const { resolved } of dependencies) {
      imported.set(dirname(resolved), `${source} imports ${resolved}`)
    }
    imported.delete(dirname(source))
  }
  return graph
}

/** The imports on a shortest way from a folder back to itself. */
function cycleThrough(graph: Graph, start: string): string[] | undefined {
  const ways = new Map<string, string[]>([[start, []]])
  for (const [folder, way] of ways) {
    for (const [next, evidence] of graph.get(folder) ?? []) {
      if (next === start) return [...way, evidence]
      if (!ways.has(next)) ways.set(next, [...way, evidence])
    }
  }
  return undefined
}

const graph = await readGraph()
const cycles = new Set(
  graph.keys().flatMap((folder) => {
    const cycle = cycleThrough(graph, folder)
    return cycle ? [cycle.toSorted().join('\n  ')] : []
  }),
)
for (const cycle of cycles) console.error(`These imports join folders in a cycle:\n  ${cycle}`)
process.exitCode = cycles.size > 0 ? 1 : 0
