import { IconAlertTriangle, IconCircleCheck } from '@tabler/icons-react'
import { useQuery, type UseQueryResult } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import type { Output } from '../../../shared/contract/index.ts'
import type { JoinedClient } from '../../../shared/contract/join.ts'
import { joinedLabel } from '../../../shared/words/join.ts'
import { Tag } from '../../components/badges.tsx'
import { engineQuery } from '../../services/engine.ts'
import { useServices } from '../../services/services.ts'

/** No push tells of a client's file or of another machine, so both are asked when the user comes back. */
export function useJoined(): UseQueryResult<Output<'join.list'>> {
  return useQuery({
    ...engineQuery(useServices().invoke, 'join.list', {}, []),
    refetchOnMount: 'always',
    refetchOnWindowFocus: 'always',
  })
}

export function JoinedState({ joined }: { joined: JoinedClient }): ReactNode {
  return (
    <Tag
      tone={joined.fault ? 'yellow' : 'green'}
      icon={joined.fault ? IconAlertTriangle : IconCircleCheck}
    >
      {joinedLabel(joined)}
    </Tag>
  )
}
