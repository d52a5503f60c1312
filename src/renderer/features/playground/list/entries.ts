import type { UseQueryResult } from '@tanstack/react-query'
import { useMemo } from 'react'
import type { Source } from '../../../../shared/contract/sources.ts'
import { useEngine } from '../../../services/engine.ts'
import { type Listing, textIn, useListing } from '../state/session.ts'
import type { ListedSubject } from '../state/subject.ts'

export interface Entry extends ListedSubject {
  label: string
  /** All that a search looks at, in lower case. */
  words: string
  incompatible?: boolean
}

export interface Entries {
  entries: Entry[]
  catalog: UseQueryResult
  /** The server has yet to answer for the first time. */
  isListing: boolean
  /** The lists that the server did not give. */
  failed: UseQueryResult[]
}

function entriesOf(source: string, kind: Entry['kind'], listing: Listing | undefined): Entry[] {
  return [...(listing ?? [])].map(([name, { value }]) => {
    const texts = ['name', 'title', 'description'].map((key) => textIn(value, key))
    return {
      source,
      kind,
      name,
      label: texts[0] ?? name,
      words: [name, ...texts].join(' ').toLowerCase(),
    }
  })
}

/** All that a Source offers. The catalog's Tools stand in until the server itself has answered. */
export function useEntries(source: Source): Entries {
  const { source_id: id } = source
  const catalog = useEngine('tools.list', { source: id }, ['catalog', 'sources'])
  const lists = [
    useListing(source, 'tool'),
    useListing(source, 'prompt'),
    useListing(source, 'template'),
    useListing(source, 'resource'),
  ]
  const [tools, prompts, templates, resources] = lists.map(({ data }) => data)
  const known = catalog.data?.tools
  const entries = useMemo(() => {
    const retained = (known ?? []).map(
      ({ native_tool_name: name, description = '', reasons }): Entry => ({
        source: id,
        kind: 'tool',
        name,
        label: name,
        words: `${name} ${description}`.toLowerCase(),
        incompatible: reasons.length > 0,
      }),
    )
    const flawed = new Set(retained.filter((it) => it.incompatible).map(({ name }) => name))
    const offered = entriesOf(id, 'tool', tools).map((entry) => ({
      ...entry,
      incompatible: flawed.has(entry.name),
    }))
    return [
      ...(tools ? offered : retained).toSorted((a, b) => (a.name < b.name ? -1 : 1)),
      ...entriesOf(id, 'prompt', prompts),
      ...entriesOf(id, 'template', templates),
      ...entriesOf(id, 'resource', resources),
    ]
  }, [id, known, tools, prompts, templates, resources])
  return {
    entries,
    catalog,
    isListing: lists.some((list) => list.isEnabled && list.isPending),
    failed: lists.filter(({ isError }) => isError),
  }
}
