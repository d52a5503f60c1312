import type { hostContract } from '../../../../shared/contract/access.ts'
import type { Handlers } from '../../../../shared/contract/index.ts'
import { ToolwatchError } from '../../../../shared/errors.ts'
import type { Events } from '../../base/events.ts'
import type { Sources } from '../../tenant/sources/sources.ts'

export function hostOperations(sources: Sources, events: Events): Handlers<typeof hostContract> {
  return {
    async 'hosts.add'({ name }) {
      const { source, token } = await sources.addHost(name)
      return { id: source.id, name: source.name, token }
    },

    async 'hosts.rotate'(input) {
      const source = sources.findLive(input.source)
      if (source.kind !== 'sdk') {
        throw new ToolwatchError(
          'invalid_input',
          `"${source.name}" is a Connection, not a Tool Host.`,
        )
      }
      const token = await sources.rotateHost(source)
      // Told now, not with the next batch of changes, so that no Call reaches the old host.
      events.emit({ type: 'changed', topics: ['sources'] })
      return { id: source.id, name: source.name, token }
    },
  }
}
