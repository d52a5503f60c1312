import { SECOND } from '../../../shared/time.ts'
import { systemClock } from '../clock.ts'
import type { Core } from '../core.ts'
import type { SourceRecord } from '../sources/source.ts'
import type { UpstreamOptions } from '../upstream/types.ts'
import { within } from '../upstream/waiting.ts'
import type { OAuthTarget } from './grant.ts'
import { Login } from './login.ts'

/** In real time, as stopping never waits on the engine's Clock. */
const STOP_MS = 5 * SECOND

/** The sign-ins of all Connections. The SDK is loaded only when a token has to be fetched. */
export class OAuth {
  readonly #core: Core
  readonly #logins = new Map<SourceRecord, Login>()

  constructor(core: Core) {
    this.#core = core
  }

  of(source: SourceRecord): Login {
    const login = this.#logins.get(source) ?? new Login(this.#core, source)
    this.#logins.set(source, login)
    return login
  }

  async stop(): Promise<void> {
    const stopping = [...this.#logins.values()].map((login) => login.stop())
    await within(systemClock, STOP_MS, Promise.all(stopping))
  }
}

export function oauthOptions(core: Core, source: SourceRecord): Partial<UpstreamOptions> {
  return { oauth: (target) => core.oauth.of(source).bearer(target as OAuthTarget) }
}

/** Makes a Source's stored tokens known to the safety check, ahead of any use. */
export async function learnOauthSecrets(core: Core, source: SourceRecord): Promise<void> {
  const { target } = source
  if (target?.type === 'http' && target.auth.mode === 'oauth') await core.oauth.of(source).status()
}
