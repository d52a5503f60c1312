import { Text } from '@mantine/core'
import type { ReactNode } from 'react'
import type { Report } from '../../../shared/contract/report.ts'
import { counted, shortened } from '../../../shared/text.ts'
import { formatDuration } from '../../../shared/words/durations.ts'
import { recordGaps, type ReportPart } from '../../../shared/words/report.ts'
import { Tag } from '../../components/badges.tsx'
import { formatTime } from '../../components/format.ts'
import { TextLink } from '../../components/link.tsx'
import { PageBody, Toolbar } from '../../components/page.tsx'
import { QueryView } from '../../components/states.tsx'
import { Time } from '../../components/time.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useEngine } from '../../services/engine.ts'
import { routeTo, useFilters } from '../../services/route.ts'
import { AgentAndSourceFilters } from '../tasks/filters/selection-filters.tsx'
import { Line, Rows } from './rows.tsx'

function Outage({ outage }: { outage: Report['outages'][number] }): ReactNode {
  const { cause, agents, withheld_ms } = outage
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
          : 'No Agent held this Source'}
        {' · '}
        {withheld_ms > 0
          ? `Tools withheld for ${formatDuration(withheld_ms)}`
          : 'Tools stayed on offer'}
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

type Filter = Record<'source' | 'agent', string | undefined>

/** Each count, with the route of a list of just those Calls. */
function callRows(report: Report, filter: Filter): { name: string; count: number; to: string }[] {
  const { since, until } = report
  // The counts leave out reads, and the Playground's Calls unless it is the Agent asked for.
  const among = {
    ...filter,
    since,
    until,
    kind: 'tool',
    playground: filter.agent ? undefined : 'no',
  }
  return [
    {
      name: 'Unknown Outcomes that await review',
      count: report.unreviewed_unknowns,
      to: routeTo('/tasks', { view: 'unknown', ...filter }),
    },
    {
      name: 'Stopped by the safety check',
      count: report.safety_blocks,
      to: routeTo('/tasks', { outcome: 'safety_blocked', ...among }),
    },
    ...report.failures.map(({ name, count, reason }) => ({
      name,
      count,
      to: routeTo('/tasks', { reason, ...among }),
    })),
  ].filter(({ count }) => count > 0)
}

function gapsIn(report: Report, part: ReportPart): string[] {
  return recordGaps(report, part, (time) => formatTime(time, 'minute'))
}

export function ReportTab({ since, until }: { since: string; until: string }): ReactNode {
  const [{ source, agent }] = useFilters()
  const filter = { source, agent }
  const query = useEngine('report.get', { since, until, ...filter }, ['catalog', 'calls'], {
    keepPrevious: true,
  })
  return (
    <>
      <Toolbar>
        <AgentAndSourceFilters />
      </Toolbar>
      <QueryView query={query}>
        {(report) => (
          <PageBody>
            <Rows
              title="Outages"
              description="Times when a Source’s Checks failed. Once its Tools are withheld, that shows as missing Calls, not as failed ones."
              none="No Check failed, and no catalog ran out."
              gaps={gapsIn(report, 'outages')}
              rows={report.outages}
            >
              {(outage) => <Outage outage={outage} />}
            </Rows>
            <Rows
              title="Catalog changes"
              none="No server changed its Tools."
              gaps={gapsIn(report, 'catalog_changes')}
              rows={report.catalog_changes}
            >
              {(change) => <Change change={change} />}
            </Rows>
            <Rows
              title="Calls that did not succeed"
              none="There were none."
              rows={callRows(report, filter)}
            >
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
              gaps={gapsIn(report, 'downtime')}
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
    </>
  )
}
