import { Button, Text } from '@mantine/core'
import type { ReactNode } from 'react'
import type { Agent } from '../../../shared/contract/agents.ts'
import { counted } from '../../../shared/text.ts'
import { Notice } from '../../components/notice.tsx'
import { useAction, useEngine } from '../../services/engine.ts'

/** The model names that changed after this Agent was given them, until they are acknowledged. */
export function ChangedNames({ agent }: { agent: Agent }): ReactNode {
  const { data } = useEngine('agents.nameChanges', { agent: agent.id }, [
    'agents',
    'catalog',
    'sources',
  ])
  const acknowledge = useAction('agents.acknowledgeNames')
  const changes = data?.changes ?? []
  if (changes.length === 0) return null
  const names = changes.map(({ new_name }) => new_name)
  const action = (
    <Button
      variant="default"
      flex="none"
      loading={acknowledge.isPending}
      onClick={() => acknowledge.mutate({ agent: agent.id, new_names: names })}
    >
      Acknowledge
    </Button>
  )
  return (
    <Notice
      tone="yellow"
      title={`${counted(changes.length, 'model name')} changed`}
      action={action}
    >
      A rule in the client that allows or denies an old name no longer matches. A Tool’s switch here
      still holds.
      <Text
        component="ul"
        inherit
        aria-label="Changed names"
        tabIndex={0}
        m={0}
        mt={4}
        p={0}
        mah={96}
        style={{ listStyle: 'none', overflowY: 'auto' }}
      >
        {changes.map(({ old_name, new_name }) => (
          <li key={new_name}>
            <code>{old_name}</code> is now <code>{new_name}</code>
          </li>
        ))}
      </Text>
    </Notice>
  )
}
