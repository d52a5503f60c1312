import { Stack } from '@mantine/core'
import type { ReactNode } from 'react'
import type { TeamStatus } from '../../../shared/contract/team.ts'
import { Tag } from '../../components/badges.tsx'
import { CopyField } from '../../components/copy.tsx'
import { Notice } from '../../components/notice.tsx'
import { Section } from '../../components/page.tsx'
import { useEngine } from '../../services/engine.ts'
import { useFilters } from '../../services/route.ts'
import { TeamForm } from './team-form.tsx'

function State({ listen_url, failure }: TeamStatus): ReactNode {
  if (failure !== null) return <Tag tone="red">Failing</Tag>
  return listen_url === null ? <Tag tone="gray">Closed</Tag> : <Tag tone="green">Open</Tag>
}

function ForMembers(team: TeamStatus): ReactNode {
  const { listen_url, fingerprint, certificate_file, certificate_fits } = team
  if (!listen_url || !fingerprint) return null
  return (
    <Stack gap="sm">
      <CopyField label="Team address" value={listen_url} />
      <CopyField label="Fingerprint" value={fingerprint} />
      {certificate_file && (
        <CopyField label="Certificate, for clients that connect by URL" value={certificate_file} />
      )}
      {!certificate_fits && (
        <Notice tone="blue" title="The certificate does not name this address">
          Invites and bridges work, since they go by the fingerprint. A client that connects by URL
          needs a name that the certificate has.
        </Notice>
      )}
    </Stack>
  )
}

export function TeamPanel(): ReactNode {
  const team = useEngine('team.status', {}, ['settings']).data
  const [{ show }] = useFilters()
  if (!team) return null
  return (
    <Section
      title="Team"
      revealed={show === 'team'}
      description="An HTTPS port for other machines. Invite members from an Agent’s page."
      actions={<State {...team} />}
    >
      {team.failure !== null && (
        <Notice tone="red" title={team.failure}>
          Members cannot connect. Clients on this machine are not affected.
        </Notice>
      )}
      <ForMembers {...team} />
      <TeamForm team={team} />
    </Section>
  )
}
