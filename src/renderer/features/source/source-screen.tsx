import type { ReactNode } from 'react'
import { useParams } from 'wouter'
import type { Source } from '../../../shared/contract/sources.ts'
import { Slot, slotTabs } from '../../app/slot.tsx'
import { SourceState } from '../../components/badges.tsx'
import { Page } from '../../components/page.tsx'
import { RouteTabs } from '../../components/route-tabs.tsx'
import type { Tab } from '../../components/route-tabs.tsx'
import { QueryView } from '../../components/states.tsx'
import { useEngine } from '../../services/engine.ts'
import { EditConnection } from '../connection/edit-connection.tsx'
import { SourceTraffic } from '../traffic/traffic-view.tsx'
import { CheckHistory } from './check-history.tsx'
import { Overview } from './overview.tsx'
import { SourceActions } from './source-actions.tsx'

function tabsOf(source: Source): Tab[] {
  const id = source.source_id
  const settings = {
    id: 'settings',
    title: 'Settings',
    content: <EditConnection source={source} />,
  }
  return [
    { id: 'overview', title: 'Overview', content: <Overview source={source} /> },
    { id: 'checks', title: 'Checks', content: <CheckHistory source={id} /> },
    ...slotTabs('source.tab', { source }),
    { id: 'traffic', title: 'Traffic', content: <SourceTraffic source={id} /> },
    ...(source.deleted ? [] : [settings]),
  ]
}

function SourcePage({ id }: { id: string }): ReactNode {
  const query = useEngine('sources.get', { source: id }, ['sources', 'catalog', 'agents'])
  const known = query.isError ? undefined : query.data
  return (
    <Page
      title={known?.source_name ?? 'Source'}
      parent={{ title: 'Status', to: '/status' }}
      meta={known && <SourceState source={known} />}
      actions={known && <SourceActions source={known} />}
    >
      <QueryView query={query}>
        {(source) => (
          <RouteTabs
            above={<Slot name="source.banner" props={{ source }} />}
            tabs={tabsOf(source)}
          />
        )}
      </QueryView>
    </Page>
  )
}

export function SourceScreen(): ReactNode {
  const { id = '' } = useParams()
  return <SourcePage key={id} id={id} />
}
