import { Switch } from '@mantine/core'
import { IconScale } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import type { Agent } from '../../../shared/contract/agents.ts'
import type { FitReport } from '../../../shared/contract/fit.ts'
import { counted } from '../../../shared/text.ts'
import type { SlotProps } from '../../app/feature.ts'
import { Card, PageBody } from '../../components/page.tsx'
import { Empty, QueryView } from '../../components/states.tsx'
import { useAction } from '../../services/engine.ts'
import { Cost, ItemCost, Limits, Providers } from './report-sections.tsx'
import { useFit } from './use-fit.ts'

function Report({ report, children }: { report: FitReport; children?: ReactNode }): ReactNode {
  if (report.tool_count === 0 && report.items.length === 0) {
    return (
      <Empty icon={IconScale} title="No Tools to measure">
        Token cost, client limits and provider fit are shown once there are compatible Tools.
      </Empty>
    )
  }
  return (
    <PageBody narrow>
      {report.tool_count > 0 && <Cost report={report} />}
      {report.items.length > 0 && <ItemCost report={report} />}
      {children}
      <Limits report={report} />
      <Providers report={report} />
    </PageBody>
  )
}

function SearchMode({ agent, report }: { agent: Agent; report: FitReport }): ReactNode {
  const update = useAction('agents.update')
  const cost = `about ${counted(report.search_mode_tokens, 'token')}`
  return (
    <Card
      title="Search mode"
      description={`Lists just two Tools, ${cost}: one finds Tools by words, and one calls what was found.`}
      actions={
        <Switch
          aria-label="Search mode"
          checked={agent.search_mode}
          onChange={({ target }) => update.mutate({ agent: agent.id, search_mode: target.checked })}
        />
      }
    />
  )
}

export function AgentFit({ agent }: SlotProps['agent.tab']): ReactNode {
  return (
    <QueryView query={useFit({ agent: agent.id })}>
      {(report) => (
        <Report report={report}>
          <SearchMode agent={agent} report={report} />
        </Report>
      )}
    </QueryView>
  )
}

export function SourceFit({ source }: SlotProps['source.tab']): ReactNode {
  return (
    <QueryView query={useFit({ source: source.source_id })}>
      {(report) => <Report report={report} />}
    </QueryView>
  )
}
