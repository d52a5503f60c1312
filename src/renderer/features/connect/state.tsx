import { IconAlertTriangle, IconCircleCheck, IconProgress } from '@tabler/icons-react'
import { useQuery, type UseQueryResult } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import type { Client } from '../../../shared/contract/clients.ts'
import type { Output } from '../../../shared/contract/index.ts'
import { clientStateLabel } from '../../../shared/words/clients.ts'
import { Tag } from '../../components/badges.tsx'
import { engineQuery } from '../../services/engine.ts'
import { useServices } from '../../services/services.ts'

/** No push says that a client's file has changed, so it is read again whenever the user comes back. */
export function useClients(): UseQueryResult<Output<'clients.list'>> {
  return useQuery({
    ...engineQuery(useServices().invoke, 'clients.list', {}, ['agents', 'settings']),
    refetchOnMount: 'always',
    refetchOnWindowFocus: 'always',
  })
}

export function ClientState({ client: { set_up: setUp } }: { client: Client }): ReactNode {
  if (!setUp) return null
  const label = clientStateLabel(setUp)
  if (setUp.fault)
    return (
      <Tag tone="yellow" icon={IconAlertTriangle}>
        {label}
      </Tag>
    )
  if (setUp.last_request_at === null)
    return (
      <Tag tone="blue" icon={IconProgress}>
        {label}
      </Tag>
    )
  return (
    <Tag tone="green" icon={IconCircleCheck}>
      {label}
    </Tag>
  )
}
