import { Button } from '@mantine/core'
import { IconPlus } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { Source } from '../../../shared/contract/sources.ts'
import { counted } from '../../../shared/text.ts'
import { Lazy } from '../../app/lazy.tsx'
import { Page } from '../../components/page.tsx'
import { RouteTabs } from '../../components/route-tabs.tsx'
import { SearchBox } from '../../components/search-box.tsx'
import { QueryView } from '../../components/states.tsx'
import { useSessions, useSources, useStatus } from '../../services/reads.ts'
import { useFilters } from '../../services/route.ts'
import { Attention } from './attention.tsx'
import { SourceTable } from './source-table.tsx'

/** With fewer Sources than this, they all fit on the screen and a filter is clutter. */
const FILTER_FROM = 10

function StatusTabs({ sources }: { sources: Source[] }): ReactNode {
  const count = useSessions().data?.sessions.length
  const sessions = (
    <Lazy
      id="sessions"
      load={async () => (await import('./sessions-tab.tsx')).SessionsTab}
      props={{}}
    />
  )
  return (
    <RouteTabs
      tabs={[
        { id: 'sources', title: 'Sources', content: <SourceTable sources={sources} /> },
        { id: 'sessions', title: 'Sessions', count, content: sessions },
      ]}
    />
  )
}

export function StatusScreen(): ReactNode {
  const query = useSources()
  const [{ q = '', tab }] = useFilters()
  const count = query.isError ? undefined : query.data?.sources.length
  const inTrouble = Boolean(useStatus().data?.attention.length)
  const canFilter = tab !== 'sessions' && (q !== '' || (count ?? 0) >= FILTER_FROM)
  if (count === 0) {
    return (
      <>
        {inTrouble && <Attention />}
        <Lazy
          id="welcome"
          load={async () => (await import('../welcome/welcome.tsx')).Welcome}
          props={{}}
        />
      </>
    )
  }
  return (
    <Page
      title="Status"
      meta={count && counted(count, 'Source')}
      actions={
        <>
          {canFilter && <SearchBox label="Filter Sources" />}
          <Button component={Link} to="/connections/import" variant="default">
            Import
          </Button>
          <Button component={Link} to="/sources/new" leftSection={<IconPlus size={15} />}>
            Add Connection
          </Button>
        </>
      }
    >
      {/* A damaged database fails the read, and this is where the damage is reported. */}
      {query.isError && inTrouble && <Attention />}
      <QueryView query={query}>
        {({ sources }) => (
          <>
            <Attention />
            <StatusTabs
              sources={sources.filter(({ source_name }) =>
                source_name.toLowerCase().includes(q.trim().toLowerCase()),
              )}
            />
          </>
        )}
      </QueryView>
    </Page>
  )
}
