import { Button, List, Text } from '@mantine/core'
import type { ReactNode } from 'react'
import type { Restored } from '../../../shared/contract/backup.ts'
import { regainedTools } from '../../../shared/words/restore.ts'
import { TextLink } from '../../components/link.tsx'
import { Notice } from '../../components/notice.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useAction } from '../../services/engine.ts'
import { RuleLinks } from '../rules/rule-links.tsx'

interface Item {
  name: string
  to: string
  detail?: string
}

function ToDo({ title, items }: { title: string; items: Item[] }): ReactNode {
  if (items.length === 0) return null
  return (
    <Notice tone="yellow" title={title}>
      <List size="sm">
        {items.map(({ name, to, detail }) => (
          <List.Item key={to + name + (detail ?? '')}>
            <TextLink to={to}>{name}</TextLink>
            {detail && <Untrusted text={`: ${detail}`} />}
          </List.Item>
        ))}
      </List>
    </Notice>
  )
}

export function RestoredReport({ restored }: { restored: Restored }): ReactNode {
  const { replaced, disabled, missing_secrets, need_tokens, port, regained, kept_rules } = restored
  const dismiss = useAction('backup.dismiss')
  return (
    <>
      <Notice
        tone="green"
        title="The backup is restored"
        action={
          <Button variant="default" onClick={() => dismiss.mutate({})}>
            Dismiss
          </Button>
        }
      >
        <Text style={{ overflowWrap: 'anywhere' }}>
          The database that it replaced is kept as {replaced}.
          {port &&
            ` The port stays ${port.kept}, which your clients use; the backup had ${port.in_backup}.`}
        </Text>
      </Notice>
      <ToDo
        title="Disabled until you have reviewed the command"
        items={disabled.map(({ id, name }) => ({ name, to: `/sources/${id}` }))}
      />
      <ToDo
        title="Secrets to enter again"
        items={missing_secrets.map(({ id, name, secrets }) => ({
          name,
          to: `/sources/${id}?tab=settings`,
          detail: secrets.join(', '),
        }))}
      />
      <ToDo
        title="In need of a new token"
        items={need_tokens.map(({ kind, id, name }) => ({
          name,
          to: kind === 'agent' ? `/agents/${id}?tab=settings` : '/settings',
        }))}
      />
      <ToDo
        title="Callable again, as in the backup"
        items={regained.map((one) => ({
          name: one.agent_name,
          to: `/agents/${one.agent_id}`,
          detail: regainedTools(one),
        }))}
      />
      {kept_rules.length > 0 && (
        <Notice tone="blue" title="Rules that the backup lacks, which still hold">
          <RuleLinks ids={kept_rules.map(({ id }) => id)} />
        </Notice>
      )}
    </>
  )
}
