import { ActionIcon, Button, Menu, Text, Tooltip } from '@mantine/core'
import {
  IconBook2,
  IconChartBar,
  IconCheck,
  IconChevronDown,
  IconDots,
  IconListDetails,
  IconPlayerPlay,
  IconTrash,
} from '@tabler/icons-react'
import type { ReactNode } from 'react'
import type { Source } from '../../../shared/contract/sources.ts'
import { POLICY, policyOf } from '../../../shared/explanations.ts'
import { sandboxOf } from '../../../shared/targets/sandbox.ts'
import { counted } from '../../../shared/text.ts'
import { NEEDS_CLIENT } from '../../../shared/words/sessions.ts'
import { askBeforeCutting } from '../../components/ask-before-cutting.tsx'
import { PolicyBadge } from '../../components/badges.tsx'
import { RestartButton } from '../../components/restart-button.tsx'
import { useAction } from '../../services/engine.ts'
import { useSessions } from '../../services/reads.ts'
import { navigate, routeTo } from '../../services/route.ts'
import { useServices } from '../../services/services.ts'

const POLICY_CHANGES = [
  { policy: 'allowing', change: { enabled: true, calls_allowed: true } },
  { policy: 'blocking', change: { enabled: true, calls_allowed: false } },
  { policy: 'disabled', change: { enabled: false } },
] as const

const ELSEWHERE = [
  { path: '/catalog', label: 'Show its Tools', icon: IconBook2 },
  { path: '/playground', label: 'Try it in the Playground', icon: IconPlayerPlay },
  { path: '/tasks', label: 'Show its Calls', icon: IconListDetails },
  { path: '/analytics', label: 'Show its Analytics', icon: IconChartBar },
]

export function SourceActions({ source }: { source: Source }): ReactNode {
  return (
    <>
      {source.deleted ? <PolicyBadge policy="deleted" /> : <PolicyMenu source={source} />}
      {source.enabled && !source.deleted && (
        <>
          <RestartButton source={source} variant="default" />
          <CheckNow source={source} />
        </>
      )}
      <MoreMenu source={source} />
    </>
  )
}

function CheckNow({ source: { source_id: source, needs_client } }: { source: Source }): ReactNode {
  const check = useAction('sources.check')
  const sessions = useSessions(source).data?.sessions
  const lacksClient = needs_client && sessions?.length === 0
  return (
    <Tooltip
      label={NEEDS_CLIENT.meaning}
      disabled={!lacksClient}
      multiline
      w={280}
      events={{ hover: true, focus: true, touch: true }}
    >
      <Button
        variant="default"
        loading={check.isPending}
        aria-disabled={lacksClient || undefined}
        data-disabled={lacksClient || undefined}
        onClick={() => lacksClient || check.mutate({ source })}
      >
        Check now
      </Button>
    </Tooltip>
  )
}

function PolicyMenu({ source }: { source: Source }): ReactNode {
  const update = useAction('sources.update')
  const { invoke } = useServices()
  const current = policyOf(source)

  function choose(change: (typeof POLICY_CHANGES)[number]['change']): void {
    const { source_id: id, source_name: name } = source
    const onConfirm = (): void => update.mutate({ source: id, wait: false, ...change })
    if (change.enabled || !source.enabled) return onConfirm()
    void askBeforeCutting(invoke, {
      source: id,
      title: `Disable ${name}?`,
      action: 'Disable',
      onConfirm,
    })
  }

  return (
    <Menu position="bottom-end" width={320}>
      <Menu.Target>
        <Button
          variant={current === 'allowing' ? 'default' : 'light'}
          color="yellow"
          aria-label={`Policy: ${POLICY[current].label}`}
          rightSection={<IconChevronDown size={14} />}
        >
          {POLICY[current].label}
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        {POLICY_CHANGES.map(({ policy, change }) => (
          <Menu.Item
            key={policy}
            aria-current={policy === current}
            leftSection={<IconCheck size={14} opacity={policy === current ? 1 : 0} />}
            onClick={() => choose(change)}
          >
            {POLICY[policy].label}
            <Text size="xs" c="dimmed">
              {POLICY[policy].meaning}
            </Text>
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  )
}

function MoreMenu({ source }: { source: Source }): ReactNode {
  const { invoke } = useServices()
  const remove = useAction('sources.remove')
  const forget = useAction('sources.forget', {
    onSuccess: () => navigate('/status', { replace: true }),
  })
  const input = { source: source.source_id }
  const tools = counted(source.retained_tool_count, 'Tool')
  const { action, body, mutate } = source.deleted
    ? {
        action: 'Forget',
        body: `Its ${tools} leave the Catalog, which can change the model names of Tools that shared a name with them. Its Calls and counts are kept.`,
        mutate: forget.mutate,
      }
    : {
        action: 'Delete',
        body: `Its settings and secrets are removed, ${sandboxOf(source) ? 'with all that it saved in its scratch folder, ' : ''}and its Checks and Calls stop. Its Tools, assignments and past Calls stay visible.`,
        mutate: remove.mutate,
      }
  const title = `${action} ${source.source_name}?`
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <ActionIcon size={30} aria-label="More actions">
          <IconDots size={16} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        {ELSEWHERE.map(({ path, label, icon: Icon }) => (
          <Menu.Item
            key={path}
            leftSection={<Icon size={14} />}
            onClick={() => navigate(routeTo(path, input))}
          >
            {label}
          </Menu.Item>
        ))}
        <Menu.Divider />
        <Menu.Item
          c="red"
          leftSection={<IconTrash size={14} />}
          onClick={() =>
            void askBeforeCutting(invoke, {
              ...input,
              title,
              body,
              action,
              onConfirm: () => mutate(input),
            })
          }
        >
          {action}…
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  )
}
