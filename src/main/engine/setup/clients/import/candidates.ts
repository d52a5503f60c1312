import { basename } from 'node:path'
import type { Source } from '../../../../../shared/contract/sources.ts'
import type { Target } from '../../../../../shared/contract/target.ts'
import { FreeNames } from '../../../tenant/free-names.ts'
import { folded } from '../../../tenant/names.ts'
import { valuesToAsk } from '../exported/inputs.ts'
import { CLIENTS } from '../known/clients.ts'
import { identityOf, likenesses, partsOf } from '../pairing/likeness.ts'
import { fingerprintOf } from '../pairing/memory.ts'
import { likeliest, type Pairing } from '../pairing/pairing.ts'
import { projectOf, type ConfigEntry } from '../read/entries.ts'
import type { ImportDeps } from './deps.ts'
import type { Extras } from './exported.ts'
import type { Gathered } from './gather.ts'
import { compareNamesake, type Namesake } from './namesake.ts'

/** The entries that describe one server, and the Connection that they already are. */
interface Group {
  first: ConfigEntry
  entries: ConfigEntry[]
  source: Source | undefined
  /** What `source` becomes, when the entries have another secret. */
  renewed?: Target
  /** Of an export: how it stands to `source`, which has its name. */
  namesake?: Namesake
}

/** One Connection to be, or to be updated. */
export interface Candidate extends Omit<Group, 'first'> {
  key: string
  name: string
  /** The first entry, with the options of all. */
  server: ConfigEntry
  /** By the variable of each missing value, the name under which the user gives it. */
  answerNames: Map<string, string>
}

function merged({ first, entries }: Group): ConfigEntry {
  const timeouts = entries.flatMap(({ options }) => options.timeout_seconds ?? [])
  const { timeout_seconds: _, ...options } = first.options
  return {
    ...first,
    options: {
      ...options,
      enabled: entries.some(({ options }) => options.enabled !== false),
      // One client's limit must not cut short the Calls of another that sets none.
      ...(timeouts.length === entries.length && { timeout_seconds: Math.max(...timeouts) }),
    },
    toolsOff: [...new Set(entries.flatMap(({ toolsOff }) => toolsOff))],
    problems: [...new Set(entries.flatMap(({ problems }) => problems))],
  }
}

function hintOf({ file, root }: ConfigEntry): string | undefined {
  const project = projectOf({ file, root })
  if (project !== undefined) return basename(project)
  return file?.client && CLIENTS[file.client].name
}

/** Whether `host` is the same server, with the secret that the client of `asking` prompts for. */
function supplies(host: Group, asking: Group, home: string): boolean {
  if (asking.source || host.source) return asking.source === host.source
  const [ours, theirs] = [asking.first.target, host.first.target]
  const files = new Set(host.entries.map(({ file }) => file?.path))
  if (!ours || !theirs || asking.entries.some(({ file }) => files.has(file?.path))) return false
  const folderOf = (target: Target): unknown => target.type === 'stdio' && (target.cwd ?? home)
  const [a, b] = [partsOf(ours), partsOf(theirs)]
  if (a.outline !== b.outline || folderOf(ours) !== folderOf(theirs)) return false
  return likenesses(a, asking.first.missing, b).every((it) => it === 'same' || it === 'asked')
}

async function groupsOf(all: ConfigEntry[], pairing: Pairing, home: string): Promise<Group[]> {
  const pairs = await pairing.pair(all)
  const identical = Map.groupBy(all, (entry) =>
    entry.target ? identityOf(entry.target, home) : entry,
  )
  const groups = new Set<Group>()
  const renewing = new Set<Source>()
  for (const entries of identical.values()) {
    const [first] = entries
    if (!first) continue
    const source = entries.map((entry) => pairs.get(entry)?.source).find(Boolean)
    const renewal = entries.map((entry) => pairs.get(entry)?.renewal).find(Boolean)
    // A second, different secret for one Connection is another account.
    if (!renewal || (source && source !== renewal.source) || renewing.has(renewal.source))
      groups.add({ first, entries, source })
    else {
      renewing.add(renewal.source)
      groups.add({ first, entries, source: renewal.source, renewed: renewal.target })
    }
  }
  for (const asking of groups) {
    if (asking.first.missing.length === 0 || asking.renewed) continue
    const hosts = [...groups].filter((it) => it !== asking && supplies(it, asking, home))
    const host = likeliest(hosts, ({ first }) => first.name === asking.first.name)
    host?.entries.push(...asking.entries)
    if (host) groups.delete(asking)
  }
  return [...groups]
}

/** Two files may both call a value "token", and the answer for one must not reach the other. */
function answerNamer(): (entry: ConfigEntry) => Map<string, string> {
  const filesByVariable = new Map<string, (string | undefined)[]>()
  return ({ file, missing }) =>
    new Map(
      missing.map(({ variable }) => {
        const files = [...new Set([...(filesByVariable.get(variable) ?? []), file?.path])]
        filesByVariable.set(variable, files)
        const at = files.indexOf(file?.path)
        return [variable, at === 0 ? variable : `${variable}#${at + 1}`]
      }),
    )
}

/** An export's Connections are never merged, and are known by their names. */
async function exportedGroups(
  deps: ImportDeps,
  entries: ConfigEntry[],
  extras: Extras,
  pairing: Pairing,
): Promise<Group[]> {
  const byName = new Map(pairing.sources.map((it) => [folded(it.source_name), it]))
  const groups: Group[] = []
  for (const entry of entries) {
    const source = byName.get(folded(entry.name))
    const namesake = source && (await compareNamesake(deps, source, entry, extras))
    // One that is here may read other variables than the file names.
    const open = source?.target ?? entry.target
    const first = { ...entry, missing: open ? valuesToAsk(entry.name, open, entry.missing) : [] }
    groups.push({ first, entries: [first], source, namesake })
  }
  return groups
}

export async function candidatesOf(
  deps: ImportDeps,
  { entries, extras }: Gathered,
  pairing: Pairing,
  home: string,
): Promise<Candidate[]> {
  const groups = extras
    ? await exportedGroups(deps, entries, extras, pairing)
    : await groupsOf(entries, pairing, home)
  const names = new FreeNames(pairing.sources.map(({ source_name: name }) => name))
  const answerNamesOf = answerNamer()
  return groups.map((group) => {
    const { first, source } = group
    return {
      ...group,
      key: fingerprintOf(first, home),
      name:
        source?.source_name ?? (first.target ? names.take(first.name, hintOf(first)) : first.name),
      server: merged(group),
      answerNames: answerNamesOf(first),
    }
  })
}
