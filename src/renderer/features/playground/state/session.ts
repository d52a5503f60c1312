import { useQuery, type UseQueryResult } from '@tanstack/react-query'
import { type JsonObject, parseObject } from '../../../../mcp/json.ts'
import type {
  OpenQuestion,
  PlaygroundState,
} from '../../../../shared/contract/playground-session.ts'
import type { Source } from '../../../../shared/contract/sources.ts'
import { engineQuery } from '../../../services/engine.ts'
import { useServices } from '../../../services/services.ts'

/** One part of the Playground's session, so that a server's logs redraw nothing else. */
export function useSession<Part>(
  source: string,
  select: (state: PlaygroundState) => Part,
): Part | undefined {
  const { invoke } = useServices()
  const query = engineQuery(invoke, 'playground.state', { source }, ['playground', 'sources'])
  return useQuery({ ...query, select }).data
}

/** A definition as the server listed it. */
interface Listed {
  json: string
  value: JsonObject
}

/** By name, URI or URI template, in the server's order. */
export type Listing = ReadonlyMap<string, Listed>

const LISTS = {
  tool: { list: 'tools', key: 'name' },
  prompt: { list: 'prompts', key: 'name' },
  resource: { list: 'resources', key: 'uri' },
  template: { list: 'templates', key: 'uriTemplate' },
} as const

export function listingsKey(source: string): string[] {
  return ['playground.list', source]
}

/**
 * What the server offers the Playground's client. Listing starts the server, so it is repeated only
 * when the engine says that a list may have changed. Disabled where only the catalog counts.
 */
export function useListing(source: Source, kind: keyof typeof LISTS): UseQueryResult<Listing> {
  const { invoke } = useServices()
  const { source_id: id } = source
  const { list, key } = LISTS[kind]
  const revision = useSession(id, (state) => state.lists_revision)
  const enabled = canConnect(source) && revision !== undefined
  return useQuery<Listing>({
    queryKey: [...listingsKey(id), list, enabled && revision],
    async queryFn() {
      const { entries_json } = await invoke('playground.list', { source: id, list })
      return new Map(
        entries_json.flatMap((json): [string, Listed][] => {
          const value = parseObject(json) ?? {}
          const name = value[key]
          return typeof name === 'string' ? [[name, { json, value }]] : []
        }),
      )
    },
    enabled,
    retryOnMount: false,
    placeholderData: (before, query) =>
      enabled && query?.queryKey[1] === id && query.queryKey[2] === list ? before : undefined,
  })
}

/** The first question that a run has caused, or may have. */
export function useQuestionOf(source: string, runId: string | undefined): OpenQuestion | undefined {
  return useSession(source, ({ questions }) =>
    questions.find((it) => [it.run_id, ...it.rival_run_ids].some((id) => id === runId)),
  )
}

export function canConnect({ contract, enabled, deleted, needs_client }: Source): boolean {
  return contract === 'extended' && enabled && !deleted && !needs_client
}

export function textIn(value: JsonObject | undefined, key: string): string | undefined {
  const text = value?.[key]
  return typeof text === 'string' && text !== '' ? text : undefined
}
