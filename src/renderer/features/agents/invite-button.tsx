import { Button, Text } from '@mantine/core'
import type { ReactNode } from 'react'
import type { Agent } from '../../../shared/contract/agents.ts'
import type { Output } from '../../../shared/contract/index.ts'
import { askFirst } from '../../components/confirm.ts'
import { formatTime } from '../../components/format.ts'
import { showToken } from '../../components/token-dialog.tsx'
import { useAction, useEngine } from '../../services/engine.ts'
import { navigate } from '../../services/route.ts'

function showInvite({ invite, agent_name, listen_url, expires_at }: Output<'agents.invite'>): void {
  showToken({
    title: `Invite for ${agent_name}`,
    label: 'Command for the member',
    token: `toolwatch join ${invite}`,
    help: (
      <>
        <Text>
          On a machine that can reach <code>{listen_url}</code>, the member pastes it under Join a
          team, or runs it with their client’s name, as in <code>--client cursor</code>.
        </Text>
        <Text>
          It works once, until {formatTime(expires_at, 'minute')}, and replaces any earlier invite.
          Joining ends the token that this Agent has now. Whoever has it can join, so send it as you
          would a password.
        </Text>
      </>
    ),
  })
}

function leadToSettings(): void {
  askFirst({
    title: 'The team port is not open',
    body: 'An invite lets somebody on another machine use this Agent, through the team port.',
    action: 'Go to Settings',
    danger: false,
    onConfirm: () => navigate('/settings?show=team'),
  })
}

export function InviteButton({ agent }: { agent: Agent }): ReactNode {
  const isClosed = useEngine('team.status', {}, ['settings']).data?.listen_url === null
  const invite = useAction('agents.invite', { onSuccess: showInvite })
  return (
    <Button
      variant="default"
      onClick={() => (isClosed ? leadToSettings() : invite.mutate({ agent: agent.id }))}
    >
      Invite
    </Button>
  )
}
