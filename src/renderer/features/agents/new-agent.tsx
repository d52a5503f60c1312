import { Button, Checkbox, Group, Modal, SimpleGrid, Stack, TextInput } from '@mantine/core'
import type { ReactNode } from 'react'
import { ErrorNotice } from '../../components/notice.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useDraft } from '../../services/drafts.ts'
import { useAction } from '../../services/engine.ts'
import { useSources } from '../../services/reads.ts'
import { navigate } from '../../services/route.ts'
import { showAgentToken } from './agent-token.tsx'
import { ClientSelect } from './client-select.tsx'

interface AgentDraft {
  name: string
  client: string | null
  sources: string[]
}

const BLANK: AgentDraft = { name: '', client: null, sources: [] }

/** Cancel discards what was entered. After Escape or a click outside, it is there the next time. */
export function NewAgent({ onClose }: { onClose: () => void }): ReactNode {
  const [draft, edit, discard] = useDraft('new Agent', BLANK)
  const add = useAction('agents.add', {
    inlineError: true,
    onSuccess(agent) {
      discard()
      showAgentToken(agent)
    },
  })
  const choices = useSources().data?.sources.filter(({ deleted }) => !deleted) ?? []
  const { name, client } = draft
  const sources = draft.sources.filter((id) => choices.some(({ source_id }) => source_id === id))

  function cancel(): void {
    discard()
    onClose()
  }

  return (
    <Modal opened title="Create an Agent" size={480} onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault()
          add.mutate(
            { name, client: client ?? undefined, sources },
            { onSuccess: ({ id }) => navigate(`/agents/${id}`, { replace: true }) },
          )
        }}
      >
        <Stack gap="sm">
          <TextInput
            data-autofocus
            required
            withAsterisk={false}
            label="Name"
            value={name}
            onChange={(event) => edit({ ...draft, name: event.currentTarget.value })}
          />
          <ClientSelect value={client} onChange={(chosen) => edit({ ...draft, client: chosen })} />
          {choices.length > 0 && (
            <Checkbox.Group
              label="Sources"
              description="It is offered their Tools. You can change this later."
              value={sources}
              onChange={(chosen) => edit({ ...draft, sources: chosen })}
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
            <Button variant="default" onClick={cancel}>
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
