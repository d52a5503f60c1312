import { Button, Group, Stack, Text } from '@mantine/core'
import { IconCheck, IconX } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { Agent } from '../../../shared/contract/agents.ts'
import type { Why, WhyStep } from '../../../shared/contract/why.ts'
import { OUTCOME, REASON } from '../../../shared/explanations.ts'
import { BoxList } from '../../components/box-list.tsx'
import { Notice } from '../../components/notice.tsx'
import { Untrusted } from '../../components/untrusted.tsx'

function Step({ step: { ok, label, detail, fix } }: { step: WhyStep }): ReactNode {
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
            <Untrusted text={detail} block />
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

export function Verdict({
  agent,
  why,
  past,
}: {
  agent: Agent
  why: Why
  past: boolean
}): ReactNode {
  const { callable, outcome, reason, source_id: source } = why
  const words = past
    ? { yes: 'could call', no: 'could not call' }
    : { yes: 'can call', no: 'cannot call' }
  const open = source && (
    <Button component={Link} to={`/sources/${source}`} variant="default">
      Open the Source
    </Button>
  )
  return (
    <Stack gap="sm">
      <Notice
        tone={callable ? 'green' : 'yellow'}
        title={`${agent.name} ${callable ? words.yes : words.no} this Tool`}
        action={open}
      >
        {outcome && reason
          ? `${REASON[reason].label}. The Outcome of such a Call is “${OUTCOME[outcome].label}”, decided by the first step that fails.`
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
