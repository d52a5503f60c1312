import { Button } from '@mantine/core'
import { IconChecklist } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import type { LintReport } from '../../../shared/contract/lint.ts'
import type { Source } from '../../../shared/contract/sources.ts'
import { lintExtent, lintVerdict } from '../../../shared/words/lint.ts'
import type { SlotProps } from '../../app/feature.ts'
import { PageBody, Section } from '../../components/page.tsx'
import { Empty, QueryView } from '../../components/states.tsx'
import { RelativeTime } from '../../components/time.tsx'
import { useAction, useEngine } from '../../services/engine.ts'
import { Findings, PassedRules } from './findings.tsx'

function obstacleOf({ deleted, enabled, target }: Source): string | undefined {
  if (deleted) return 'This Source was deleted, so there is no server to probe.'
  if (!target) return 'Toolwatch itself speaks MCP for a Tool Host, so there is nothing to probe.'
  return enabled ? undefined : 'This Source is disabled. Enable it to probe its server.'
}

function Report({ report, action }: { report: LintReport; action: ReactNode }): ReactNode {
  const extent = (
    <>
      {lintExtent(report)} · <RelativeTime at={report.finished_at} />
    </>
  )
  return (
    <PageBody narrow>
      <Section title={lintVerdict(report)} description={extent} actions={action}>
        {report.findings.length > 0 && <Findings findings={report.findings} />}
      </Section>
      <PassedRules report={report} />
    </PageBody>
  )
}

export function LintTab({ source }: SlotProps['source.tab']): ReactNode {
  const input = { source: source.source_id }
  const query = useEngine('lint.last', input, ['sources'])
  const run = useAction('lint.run')
  const obstacle = obstacleOf(source)
  if (obstacle) {
    return (
      <Empty icon={IconChecklist} title="Nothing to lint">
        {obstacle}
      </Empty>
    )
  }
  const own = source.target?.type === 'stdio' ? 'starts its own process' : 'opens its own session'
  return (
    <QueryView query={query}>
      {({ report, running }) => {
        const action = (
          <Button
            variant={report ? 'default' : 'filled'}
            loading={running || run.isPending}
            onClick={() => run.mutate(input)}
          >
            {report ? 'Lint again' : 'Lint'}
          </Button>
        )
        if (report) return <Report report={report} action={action} />
        return (
          <Empty icon={IconChecklist} title="Does this server keep to MCP?" action={action}>
            Lint probes it for breaches of the specification. It {own} and calls no Tool.
          </Empty>
        )
      }}
    </QueryView>
  )
}
