import { basename } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import type { Source } from '../../../../../shared/contract/sources.ts'
import { FreeNames } from '../../../tenant/free-names.ts'
import { CLIENTS } from '../known/clients.ts'
import { fingerprintOf, identityOf, type Pairing } from '../pairing/pairing.ts'
import type { Entry } from '../read/entries.ts'
import type { Gathered } from './gather.ts'

/** One Connection to be, from all the entries that describe the same server. */
export interface Candidate {
  key: string
  name: string
  /** The first entry, with the options of all. */
  server: Entry
  entries: Entry[]
  source: Source | undefined
}

function merged(first: Entry, entries: Entry[]): Entry {
  const timeouts = entries.flatMap(({ options }) => options.timeout_seconds ?? [])
  return {
    ...first,
    options: {
      ...first.options,
      enabled: entries.some(({ options }) => options.enabled !== false),
      ...(timeouts.length > 0 && { timeout_seconds: Math.max(...timeouts) }),
    },
    toolsOff: [...new Set(entries.flatMap(({ toolsOff }) => toolsOff))],
  }
}

function hintOf({ file, root }: Entry): string | undefined {
  const project = file?.project ?? (root?.[0] === 'projects' ? root[1] : undefined)
  if (project !== undefined) return basename(project)
  return file?.client && CLIENTS[file.client].name
}

async function sourceAmong(entries: Entry[], pairing: Pairing): Promise<Source | undefined> {
  for (const entry of entries) {
    const source = await pairing.sourceOf(entry)
    if (source) return source
  }
  return undefined
}

/** An export's Connections are never merged, and are known by their names. */
export async function candidatesOf(
  { entries: all, extras }: Gathered,
  pairing: Pairing,
  home: string,
): Promise<Candidate[]> {
  const names = new FreeNames(pairing.sources.map(({ source_name: name }) => name))
  const byName = new Map(pairing.sources.map((it) => [it.source_name.toLowerCase(), it]))
  const groups = Map.groupBy(all, (entry) =>
    entry.target && !extras ? identityOf(entry.target, home) : entry,
  )
  const candidates: Candidate[] = []
  for (const entries of groups.values()) {
    const [first] = entries
    if (!first) continue
    const server = merged(first, entries)
    const source = extras
      ? byName.get(first.name.toLowerCase())
      : await sourceAmong(entries, pairing)
    const name =
      source?.source_name ?? (first.target ? names.take(first.name, hintOf(first)) : first.name)
    candidates.push({ key: fingerprintOf(first, home), name, server, entries, source })
    await setImmediate()
  }
  return candidates
}
