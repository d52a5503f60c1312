import type { Target } from '../../../../shared/contract/target.ts'
import type { CatalogEntry } from '../../tenant/catalog/catalog.ts'
import type { ClientSession } from '../sessions/client-sessions.ts'

interface Grant {
  definitionId: number
  /** Each edit of a Source's target makes a new object. */
  target: Target | null
  ruleIds: Set<string>
}

function keyOf({ source, nativeName }: CatalogEntry): string {
  return `${source.id} ${nativeName}`
}

/**
 * The Tools that were allowed for a session. A grant covers what its giver saw: that definition,
 * on that server, against the rules that asked. Any other rule still asks.
 */
export class SessionGrants {
  readonly #grants = new WeakMap<ClientSession, Map<string, Grant>>()

  give(session: ClientSession, tool: CatalogEntry, ruleIds: readonly string[]): void {
    const earlier = this.#inForce(session, tool)?.ruleIds ?? []
    const grants = this.#grants.get(session) ?? new Map<string, Grant>()
    this.#grants.set(session, grants)
    grants.set(keyOf(tool), {
      definitionId: tool.definitionId,
      target: tool.source.target,
      ruleIds: new Set([...earlier, ...ruleIds]),
    })
  }

  cover(session: ClientSession, tool: CatalogEntry, ruleIds: readonly string[]): boolean {
    const grant = this.#inForce(session, tool)
    return grant !== undefined && ruleIds.every((id) => grant.ruleIds.has(id))
  }

  #inForce(session: ClientSession, tool: CatalogEntry): Grant | undefined {
    const grant = this.#grants.get(session)?.get(keyOf(tool))
    const isSame = grant?.definitionId === tool.definitionId && grant.target === tool.source.target
    return isSame ? grant : undefined
  }
}
