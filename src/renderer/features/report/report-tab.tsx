import { Text } from '@mantine/core'
import type { ReactNode } from 'react'
import type { Report } from '../../../shared/contract/report.ts'
import { counted, shortened } from '../../../shared/text.ts'
import { Tag } from '../../components/badges.tsx'
import { formatDuration } from '../../components/format.ts'
import { TextLink } from '../../components/link.tsx'
import { PageBody } from '../../components/page.tsx'
import { QueryView } from '../../components/states.tsx'
import { Time } from '../../components/time.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useEngine } from '../../services/engine.ts'
import { routeTo } from '../../services/route.ts'
import { Line, Rows } from './rows.tsx'

function Outage({ outage }: { outage: Report['outages'][number] }): ReactNode {
  const { cause, agents } = outage
  return (
    <>
      <Line aside={<Time at={outage.since} precision="minute" />}>
        <TextLink to={`/sources/${outage.source_id}`}>{outage.source_name}</TextLink>
        <span>{formatDuration(outage.duration_ms)}</span>
        {outage.ongoing && <Tag tone="red">Ongoing</Tag>}
      </Line>
      <Text>
        <Untrusted
          block
          text={cause ? shortened(cause.message, 240) : 'No Check ended in this time.'}
        />
      </Text>
      <Text c="dimmed">
        {agents.length > 0
          ? `Affected: ${agents.map(({ name }) => name).join(', ')}`
          : 'No Agent held this Source.'}
      </Text>
    </>
  )
}

function Change({ change }: { change: Report['catalog_changes'][number] }): ReactNode {
  const counts = (['added', 'removed', 'changed'] as const).filter((kind) => change[kind] > 0)
  const diff = routeTo(`/sources/${change.source_id}`, {
    tab: 'changes',
    to: String(change.version_id),
  })
  return (
    <Line aside={<Time at={change.at} precision="minute" />}>
      <TextLink to={diff}>{change.source_name}</TextLink>
      <span>{counts.map((kind) => `${change[kind]} ${kind}`).join(', ')}</span>
      {change.breaking > 0 && <Tag tone="red">{change.breaking} breaking</Tag>}
    </Line>
  )
}

function callRows(report: Report): { name: string; count: number; to: string }[] {
  const { since, until } = report
  return [
    {
      name: 'Unknown Outcomes that await review',
      count: report.unreviewed_unknowns,
      to: '/tasks?view=unknown',
    },
    {
      name: 'Stopped by the safety check',
      count: report.safety_blocks,
      to: routeTo('/tasks', { outcome: 'safety_blocked', since, until }),
    },
    ...report.failures.map(({ name, count, reason }) => ({
      name,
      count,
      to: routeTo('/tasks', { reason, since, until }),
    })),
  ].filter(({ count }) => count > 0)
}

export function ReportTab({ since, until }: { since: string; until: string }): ReactNode {
  const query = useEngine('report.get', { since, until }, ['catalog'], { keepPrevious: true })
  return (
    <QueryView query={query}>
      {(report) => (
        <PageBody>
          <Rows
            title="Outages"
            description="A Source with no current catalog offers no Tools, so an outage shows as missing Calls, not as failed ones."
            none="Every enabled Source had a current catalog."
            rows={report.outages}
          >
            {(outage) => <Outage outage={outage} />}
          </Rows>
          <Rows
            title="Catalog changes"
            none="No server changed its Tools."
            rows={report.catalog_changes}
          >
            {(change) => <Change change={change} />}
          </Rows>
          <Rows title="Calls that did not succeed" none="There were none." rows={callRows(report)}>
            {({ name, count, to }) => (
              <Line aside={counted(count, 'Call')}>
                <TextLink to={to}>{name}</TextLink>
              </Line>
            )}
          </Rows>
          <Rows
            title="Toolwatch not running"
            description="Nothing was checked or carried in these times."
            none="It ran throughout."
            rows={report.downtime}
          >
            {(span) => (
              <Line aside={<Time at={span.since} precision="minute" />}>
                {formatDuration(span.duration_ms)}
              </Line>
            )}
          </Rows>
        </PageBody>
      )}
    </QueryView>
  )
}
