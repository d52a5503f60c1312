import { Button, Checkbox, Group, Modal, SimpleGrid, Stack, TextInput } from '@mantine/core'
import { useState } from 'react'
import type { ReactNode } from 'react'
import { ErrorNotice } from '../../components/notice.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useAction } from '../../services/engine.ts'
import { useSources } from '../../services/reads.ts'
import { navigate } from '../../services/route.ts'
import { ClientSelect } from './client-select.tsx'
import { TokenDialog } from './token-dialog.tsx'

export function NewAgent({ onCancel }: { onCancel: () => void }): ReactNode {
  const [name, setName] = useState('')
  const [client, setClient] = useState<string | null>(null)
  const [sources, setSources] = useState<string[]>([])
  const add = useAction('agents.add', { inlineError: true })
  const choices = useSources().data?.sources.filter(({ deleted }) => !deleted) ?? []

  if (add.data) {
    const { id } = add.data
    return (
      <TokenDialog agent={add.data} onDone={() => navigate(`/agents/${id}`, { replace: true })} />
    )
  }
  return (
    <Modal opened title="Create an Agent" size={480} onClose={onCancel}>
      <form
        onSubmit={(event) => {
          event.preventDefault()
          add.mutate({ name, client: client ?? undefined, sources })
        }}
      >
        <Stack gap="sm">
          <TextInput
            data-autofocus
            required
            withAsterisk={false}
            label="Name"
            value={name}
            onChange={(event) => setName(event.currentTarget.value)}
          />
          <ClientSelect value={client} onChange={setClient} />
          {choices.length > 0 && (
            <Checkbox.Group
              label="Sources"
              description="It is offered their Tools. You can change this later."
              value={sources}
              onChange={setSources}
            >
              <SimpleGrid
                cols={2}
                spacing="xs"
                mah={168}
                py="xs"
                px={3}
                style={{ overflowY: 'auto', overflowWrap: 'anywhere' }}
              >
                {choices.map(({ source_id, source_name }) => (
                  <Checkbox
                    key={source_id}
                    value={source_id}
                    label={<Untrusted text={source_name} />}
                  />
                ))}
              </SimpleGrid>
            </Checkbox.Group>
          )}
          <ErrorNotice error={add.error} />
          <Group justify="end" gap="xs">
            <Button variant="default" onClick={onCancel}>
              Cancel
            </Button>
            <Button type="submit" loading={add.isPending}>
              Create
            </Button>
          </Group>
        </Stack>
      </form>
    </Modal>
  )
}
