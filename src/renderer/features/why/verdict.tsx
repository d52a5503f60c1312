import { Button, Group, Stack, Text } from '@mantine/core'
import { IconCheck, IconX } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { Agent } from '../../../shared/contract/agents.ts'
import type { Why, WhyStep } from '../../../shared/contract/why.ts'
import type { Reason } from '../../../shared/domain.ts'
import { OUTCOME, REASON } from '../../../shared/explanations.ts'
import { BoxList } from '../../components/box-list.tsx'
import { formatFullTime } from '../../components/format.ts'
import { TextLink } from '../../components/link.tsx'
import { Notice } from '../../components/notice.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { routeTo } from '../../services/route.ts'

/** The engine words a step for scripts too, and so gives its times in UTC. */
const TIMESTAMP = /\d{4}-\d\d-\d\dT[\d:.]{12}Z/g

function localTime(at: string): string {
  return Number.isNaN(Date.parse(at)) ? at : formatFullTime(at)
}

const AGENT_TABS: Partial<Record<Reason, string>> = {
  not_assigned: 'Sources',
  switched_off: 'Tools',
  rule: 'Rules',
  rate_limited: 'Rules',
}

interface VerdictProps {
  agent: Agent
  why: Why
  past: boolean
}

/** The place where the step that fails is put right. */
function FixLink({ agent, why, past }: VerdictProps): ReactNode {
  if (why.source_only && why.reason === 'incompatible') {
    const asked = {
      tab: 'why',
      source: why.source_id,
      tool: why.native_tool_name,
      at: past ? why.at : null,
    }
    return (
      <Button component={Link} to={routeTo(`/agents/${agent.id}`, asked)} variant="default">
        Ask about its Source endpoint
      </Button>
    )
  }
  const tab = why.reason && AGENT_TABS[why.reason]
  const to = tab
    ? routeTo(`/agents/${agent.id}`, { tab: tab.toLowerCase() })
    : `/sources/${why.source_id}`
  return (
    <Button component={Link} to={to} variant="default">
      {tab ? `Show its ${tab}` : 'Open the Source'}
    </Button>
  )
}

/** A step quotes its rules as they were then. The id of each leads to it. */
function Detail({ text, ruleIds }: { text: string; ruleIds: readonly string[] }): ReactNode {
  if (ruleIds.length === 0) return <Untrusted text={text} block />
  return text.split(new RegExp(`(${ruleIds.join('|')})`)).map((part, at) =>
    at % 2 === 0 ? (
      <Untrusted key={at} text={part} />
    ) : (
      <TextLink key={at} to={`/rules/${part}`}>
        {part}
      </TextLink>
    ),
  )
}

function Step({ step: { ok, label, detail, fix, rule_ids } }: { step: WhyStep }): ReactNode {
  const Icon = ok ? IconCheck : IconX
  return (
    <li style={{ paddingBlock: 6 }}>
      <Group gap="xs" align="start" wrap="nowrap">
        <Icon
          size={16}
          title={ok ? 'Passes' : 'Fails'}
          color={`var(--mantine-color-${ok ? 'green' : 'red'}-text)`}
          style={{ flex: 'none', marginTop: 2 }}
        />
        <Text w={210} flex="none" fw={ok ? undefined : 600}>
          {label}
        </Text>
        <div>
          <Text c={ok ? 'dimmed' : undefined}>
            <Detail text={detail.replaceAll(TIMESTAMP, localTime)} ruleIds={rule_ids} />
          </Text>
          {fix && (
            <Text fw={500}>
              <Untrusted text={fix} block />
            </Text>
          )}
        </div>
      </Group>
    </li>
  )
}

export function Verdict({ agent, why, past }: VerdictProps): ReactNode {
  const { callable, outcome, reason } = why
  const words = past
    ? { yes: 'could call', no: 'could not call' }
    : { yes: 'can call', no: 'cannot call' }
  return (
    <Stack gap="sm">
      <Notice
        tone={callable ? 'green' : 'yellow'}
        title={`${agent.name} ${callable ? words.yes : words.no} this Tool${callable && why.source_only ? ', at its Source endpoint only' : ''}`}
        action={why.source_id && <FixLink agent={agent} why={why} past={past} />}
      >
        {outcome && reason
          ? `${REASON[reason].label}. Such a Call ends as “${OUTCOME[outcome].label}”.`
          : why.source_id === null
            ? 'Toolwatch takes such a Call itself.'
            : why.held
              ? 'A rule holds such a Call, and Toolwatch sends it on once you allow it.'
              : 'Toolwatch sends such a Call on. Whether it succeeds is up to the server.'}
      </Notice>
      {past && !why.engine_running && (
        <Notice tone="gray" title="Toolwatch was not running then, so no Call could arrive." />
      )}
      <BoxList label="Admission steps">
        {why.steps.map((step) => (
          <Step key={step.name} step={step} />
        ))}
      </BoxList>
    </Stack>
  )
}
