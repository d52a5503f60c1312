import { setImmediate } from 'node:timers/promises'
import type { ClientId } from '../../../../../shared/client-ids.ts'
import type { ClientServer, StaleRule } from '../../../../../shared/contract/clients.ts'
import { CLIENTS, OWN_ENTRY } from '../known/clients.ts'
import type { Machine } from '../known/machine.ts'
import { mayName, ruleMatches, rulePrefix, type ToolRule } from '../known/tool-rules.ts'
import { allowedBy, rulesOfClient, rulesOfEntry } from '../read/rules.ts'
import type { Standing, Wanted } from './client-agent.ts'
import type { Earlier, OriginalFile } from './client-file.ts'
import type { ConnectDeps } from './deps.ts'
import type { Asked } from './lead.ts'
import type { Listed } from './survey.ts'

/** What follows from Tools having other names under the combined entry than under their own key. */
export interface Renames {
  /** What the Agent gets. */
  wanted: Wanted[]
  /** By entry, or by the key of a Source that the client does not list: the Tools that are renamed. */
  renamed: Map<Listed | string, ClientServer['tools']>
  staleRules: StaleRule[]
}

interface Renaming {
  client: ClientId
  asked: Asked
  earlier: Earlier | undefined
  files: OriginalFile[]
  servers: (Listed & { assigned: boolean })[]
  extras: { name: string; sourceId: string }[]
  standing: Standing
}

interface Named {
  native: string
  /** As the client's rules knew it, and as they will. Null: it has no name there. */
  from: string | null
  to: string | null
}

/**
 * The rules that named a Tool and no longer will. Clients differ in what a `*` may stand for, so a
 * deny rule is trusted to go on matching only if it names every Tool that has `newPrefix`.
 */
function goingStale(rules: ToolRule[], { from, to }: Named, newPrefix: string): ToolRule[] {
  if (from === null) return []
  return rules.filter(
    ({ effect, pattern }) =>
      ruleMatches(pattern, from) &&
      !ruleMatches(pattern, (effect !== 'deny' && to) || `${newPrefix}/`),
  )
}

export async function renamesOf(
  deps: ConnectDeps,
  machine: Machine,
  { client, asked, earlier, files, servers, extras, standing }: Renaming,
): Promise<Renames> {
  const wasCombined = earlier?.edit.combined === true
  const subjects = [
    ...servers.flatMap((one) =>
      one.assigned && one.source
        ? [{ one, name: one.place.name, sourceId: one.source.source_id }]
        : [],
    ),
    ...extras.map((extra) => ({ ...extra, one: undefined })),
  ]
  const wanted: Wanted[] = []
  const renamed: Renames['renamed'] = new Map()
  if (!asked.combined && !wasCombined) {
    const ids = subjects.flatMap(({ one, sourceId }) => (one ? [sourceId] : []))
    return {
      wanted: ids.map((sourceId) => ({ sourceId, underOwnKey: true })),
      renamed,
      staleRules: [],
    }
  }

  const [main] = files
  const ownEntry = main?.own.find(({ name }) => name === OWN_ENTRY)
  const shared = [
    ...rulesOfClient(machine, client),
    ...(ownEntry ? rulesOfEntry(client, ownEntry) : []),
  ]
  const ownPrefix = rulePrefix(client, OWN_ENTRY)
  const stale = new Map<string, StaleRule>()
  const shown = (name: string): string =>
    CLIENTS[client].toolPrefix ? name : name.slice(name.indexOf('/') + 1)
  for (const { one, name, sourceId } of subjects) {
    const { tools } = await setImmediate(await deps.invoke('tools.list', { source: sourceId }))
    const prefix = rulePrefix(client, name)
    const names = tools.map(({ native_tool_name: native, model_tool_name: model }): Named => {
      const [apart, together] = [prefix + native, model && ownPrefix + model]
      if (asked.combined) return { native, from: apart, to: together }
      const wasListed = earlier !== undefined && standing.agent?.sourceIds.has(sourceId)
      return { native, from: wasListed ? together : null, to: apart }
    })
    const ofEntry =
      one && asked.combined ? rulesOfEntry(client, { ...one.place, raw: one.entry.raw }) : []
    const rules = [...shared, ...ofEntry]
    const onlyThese = asked.combined ? undefined : ownEntry && allowedBy(ownEntry.raw)
    const denied = names.flatMap((named) => {
      if (
        named.from !== null &&
        onlyThese?.includes(named.from.slice(ownPrefix.length)) === false
      ) {
        return [named.native]
      }
      const going = goingStale(rules, named, asked.combined ? ownPrefix : prefix)
      for (const { effect, text, file } of going)
        stale.set(`${file} ${effect} ${text}`, { effect, rule: text, file })
      return going.some(({ effect }) => effect === 'deny') ? [named.native] : []
    })
    const { toolsOff = [], toolsOn } = (asked.combined && one?.entry) || {}
    const unlisted = names.flatMap(({ native }) =>
      toolsOn?.includes(native) === false ? [native] : [],
    )
    const denials = rules.flatMap(({ effect, pattern }) =>
      asked.combined && effect === 'deny' && mayName(pattern, prefix) ? [{ prefix, pattern }] : [],
    )
    wanted.push({
      sourceId,
      underOwnKey: !asked.combined,
      isExtra: !one,
      alreadyOut: one?.wasCut,
      toolsOff: [...toolsOff, ...unlisted],
      toolsOn,
      denied,
      denials,
    })
    const off = new Set([
      ...toolsOff,
      ...unlisted,
      ...denied,
      ...(standing.switchedOff.get(sourceId) ?? []),
    ])
    renamed.set(
      one ?? name,
      names.flatMap(({ native, from, to }) =>
        from === null || off.has(native)
          ? []
          : [{ old_name: shown(from), new_name: to && shown(to) }],
      ),
    )
  }
  return { wanted, renamed, staleRules: [...stale.values()] }
}
