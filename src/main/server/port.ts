import type { Engine } from '../engine/index.ts'
import { listen, type Listener, type PortHandlers } from './http/listener.ts'
import { choosePort } from './port-choice.ts'

export interface Port {
  /** Frees the port. Open connections go on, and so do their requests. */
  stopAccepting(): void
  dropConnections(): void
}

interface PortOptions {
  flag: number | undefined
  handlers: PortHandlers
  onListening: (url: string) => void
}

/** Listens on the chosen port, and moves when the user changes the port setting. */
export async function openPort(
  engine: Engine,
  { flag, handlers, onListening }: PortOptions,
): Promise<Port> {
  const { services } = engine
  const { port, remedy } = choosePort(
    flag,
    services().env.TOOLWATCH_PORT,
    services().settings.get().port,
  )

  /** Gives the port up again if `alsoDo` or the announcement fails, as on a full disk. */
  async function take(number: number, advice: string, alsoDo?: () => void): Promise<Listener> {
    const listener = await listen(number, handlers, advice)
    try {
      alsoDo?.()
      onListening(listener.url)
      return listener
    } catch (error) {
      listener.stopAccepting()
      throw error
    }
  }

  let current = await take(port, remedy)
  const retired: Listener[] = []

  engine.extend({
    async 'settings.update'(change) {
      const wanted = change.port
      if (
        wanted === undefined ||
        wanted === services().settings.get().port ||
        wanted === current.port
      ) {
        return services().settings.update(change)
      }
      const next = await take(wanted, 'The port was not changed; choose another.', () =>
        services().settings.update(change),
      )
      current.stopAccepting()
      current.dropIdleConnections()
      retired.push(current)
      current = next
      return services().settings.get()
    },
  })

  return {
    stopAccepting: () => current.stopAccepting(),
    dropConnections() {
      for (const listener of [current, ...retired]) listener.dropConnections()
    },
  }
}
