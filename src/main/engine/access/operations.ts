import type { accessContract } from '../../../shared/contract/access.ts'
import type { Handlers } from '../../../shared/contract/index.ts'
import { ToolwatchError } from '../../../shared/errors.ts'
import type { Core } from '../core.ts'
import { replaceSigningKey } from './signing-key.ts'

export function accessOperations(core: Core): Handlers<typeof accessContract> {
  return {
    async 'hosts.add'({ name }) {
      const { source, token } = await core.sources.addHost(name)
      return { id: source.id, name: source.name, token }
    },

    async 'hosts.rotate'(input) {
      const source = core.sources.findLive(input.source)
      if (source.kind !== 'sdk') {
        throw new ToolwatchError(
          'invalid_input',
          `"${source.name}" is a Connection, not a Tool Host.`,
        )
      }
      const token = await core.sources.rotateHost(source)
      // Told now, not with the next batch of changes, so that no Call reaches the old host.
      core.events.emit({ type: 'changed', topics: ['sources'] })
      return { id: source.id, name: source.name, token }
    },

    async 'apiTokens.issue'({ jwk_json, permissions }) {
      const { issueApiToken } = await import('./api-tokens.ts')
      return issueApiToken(core, jwk_json, permissions)
    },

    'apiTokens.revokeAll'() {
      replaceSigningKey(core.home)
      return {}
    },
  }
}
