import type { Masker } from '../../base/secrets/masker.ts'
import type { Agents } from '../../tenant/agents/agents.ts'
import type { Invites } from '../../tenant/agents/invites.ts'
import type { SourceRecord } from '../../tenant/sources/source.ts'
import type { Sources } from '../../tenant/sources/sources.ts'
import type { Upstreams } from '../upstreams/upstreams.ts'

export interface SafetyDeps {
  masker: Masker
  agents: Agents
  invites: Invites
  sources: Sources
  upstreams: Upstreams
}

/** Keeps Toolwatch's tokens and other Sources' credentials out of whatever a client sends a server. */
export class SafetyCheck {
  readonly #deps: SafetyDeps

  constructor(deps: SafetyDeps) {
    this.#deps = deps
  }

  /** The name of a Connection whose secret has never been read, and may be in the text. */
  possibleOwner(text: string, destination: SourceRecord): string | undefined {
    return this.#deps.upstreams.secretReader.possibleOwner(text, destination)?.name
  }

  stops(text: string, destination: SourceRecord): boolean {
    return (
      this.possibleOwner(text, destination) !== undefined || this.holdsSecret(text, destination.id)
    )
  }

  /** Whether the text holds a token, or a credential of any Source but this one. */
  holdsSecret(text: string, sourceId = ''): boolean {
    return this.#deps.masker.holdsForeignSecret(text, sourceId, this.#isLiveToken)
  }

  readonly #isLiveToken = (token: string): boolean => {
    const { agents, invites, sources } = this.#deps
    return (
      (agents.byToken(token) ?? sources.hostByToken(token) ?? invites.byCode(token)) !== undefined
    )
  }
}
