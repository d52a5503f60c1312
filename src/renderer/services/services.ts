import { QueryClient } from '@tanstack/react-query'
import { createContext, use } from 'react'
import type {
  Input,
  Invoke,
  OperationName,
  Output,
  Subscribe,
} from '../../shared/contract/index.ts'
import { ToolwatchError } from '../../shared/errors.ts'
import { MINUTE, SECOND } from '../../shared/time.ts'
import type { Backend } from './backend.ts'
import { createRefresher } from './refresh.ts'
import { navigate } from './route.ts'

export interface Services {
  invoke: Invoke
  subscribe: Subscribe
  /** False in the browser dashboard, which has no `desktop.*` operations. */
  desktop: boolean
  queries: QueryClient
  /** Calls the listener every second, together with all others. */
  onTick: (listener: () => void) => () => void
}

export function createServices(backend: Backend): Services {
  // The engine is local, so being offline pauses nothing, and only a push makes a read stale.
  const queries = new QueryClient({
    defaultOptions: {
      queries: { networkMode: 'always', retry: false, staleTime: Infinity, gcTime: MINUTE },
      mutations: { networkMode: 'always', gcTime: 0 },
    },
  })
  const refresh = createRefresher(queries)
  backend.subscribe((event) => {
    if (event.type === 'changed') refresh(event.topics)
    else if (event.type === 'navigate') navigate(event.route)
  })

  const tickListeners = new Set<() => void>()
  setInterval(() => tickListeners.forEach((listener) => listener()), SECOND)

  return {
    async invoke<Name extends OperationName>(name: Name, input: Input<Name>) {
      const reply = await backend.invoke(name, input)
      if ('error' in reply) throw new ToolwatchError(reply.error.code, reply.error.message)
      return reply.result as Output<Name>
    },
    subscribe: backend.subscribe,
    desktop: backend.desktop,
    queries,
    onTick(listener) {
      tickListeners.add(listener)
      return () => tickListeners.delete(listener)
    },
  }
}

export const ServicesContext = createContext<Services | undefined>(undefined)

export function useServices(): Services {
  const services = use(ServicesContext)
  if (!services) throw new Error('useServices needs the App around it')
  return services
}
