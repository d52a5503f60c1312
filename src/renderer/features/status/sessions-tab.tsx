import { Button, Text } from '@mantine/core'
import { IconPlugConnected } from '@tabler/icons-react'
import { useQuery } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import { Link } from 'wouter'
import type { SessionList } from '../../../shared/contract/sessions.ts'
import { groupSessions } from '../../../shared/sessions/groups.ts'
import { SECOND } from '../../../shared/time.ts'
import { NO_SESSIONS, sessionTotals } from '../../../shared/words/sessions.ts'
import { TextLink } from '../../components/link.tsx'
import { Toolbar } from '../../components/page.tsx'
import { Empty, QueryView } from '../../components/states.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { engineQuery } from '../../services/engine.ts'
import { SESSIONS, useListedSource } from '../../services/reads.ts'
import { useFilters } from '../../services/route.ts'
import { useServices } from '../../services/services.ts'
import { SessionTable } from './session-table.tsx'

/** Sessions and processes arrive by push. Nothing announces memory, so it is read again while in sight. */
const MEMORY_MS = 10 * SECOND

function OnlySource({ id, totals }: { id: string; totals: string }): ReactNode {
  const source = useListedSource(id)
  return (
    <>
      <Text span fw={500} c="var(--mantine-color-text)">
        <Untrusted text={source?.source_name ?? 'One Source'} />
      </Text>{' '}
      · {totals} · <TextLink to="/status?tab=sessions">Show all</TextLink>
    </>
  )
}

function Sessions({ list, source }: { list: SessionList; source?: string }): ReactNode {
  // One Source has a line or two in each group, so there they start open.
  const [open, setOpen] = useState({ all: source !== undefined, except: new Set<string>() })
  const groups = groupSessions(list)
  const isOpen = ({ key }: { key: string }): boolean => open.all !== open.except.has(key)
  if (groups.length === 0 && source === undefined) {
    const connect = (
      <Button component={Link} to="/clients" variant="default">
        Connect a client
      </Button>
    )
    return (
      <Empty icon={IconPlugConnected} title="No live sessions" action={connect}>
        {NO_SESSIONS}
      </Empty>
    )
  }
  const totals = sessionTotals(list)
  const allOpen = groups.every(isOpen)
  return (
    <>
      <Toolbar>
        <Text c="dimmed" mr="auto">
          {source === undefined ? totals : <OnlySource id={source} totals={totals} />}
        </Text>
        <Button
          variant="subtle"
          color="gray"
          onClick={() => setOpen({ all: !allOpen, except: new Set() })}
        >
          {allOpen ? 'Collapse all' : 'Expand all'}
        </Button>
      </Toolbar>
      <SessionTable
        list={list}
        groups={groups}
        isOpen={isOpen}
        onToggle={({ key }) =>
          setOpen({ ...open, except: open.except.symmetricDifference(new Set([key])) })
        }
      />
    </>
  )
}

export function SessionsTab(): ReactNode {
  const [{ source }] = useFilters()
  const query = useQuery({
    ...engineQuery(useServices().invoke, 'sessions.list', { source }, SESSIONS),
    refetchInterval: MEMORY_MS,
  })
  return (
    <QueryView query={query}>
      {(list) => <Sessions key={source} list={list} source={source} />}
    </QueryView>
  )
}
