import { Button, Checkbox, Group, SimpleGrid, Stack, Text, Textarea } from '@mantine/core'
import type { ReactNode } from 'react'
import { CLIENT_IDS, type ClientId } from '../../../shared/client-ids.ts'
import { CLIENT_NAMES } from '../../../shared/client-names.ts'
import type { Output } from '../../../shared/contract/index.ts'
import { CopyField } from '../../components/copy.tsx'
import { ErrorNotice } from '../../components/notice.tsx'
import { showToken } from '../../components/token-dialog.tsx'
import { useDraft } from '../../services/drafts.ts'
import { useAction } from '../../services/engine.ts'

const BLANK = { invite: '', clients: [] as ClientId[], combined: false }

function showTeamToken({ url, fingerprint, token, agent_name }: Output<'join.trade'>): void {
  const help = (
    <>
      <CopyField
        label="Command"
        value={`toolwatch bridge --url ${url} --fingerprint ${fingerprint}`}
      />
      <Text>
        Have the client run this command, with the token in <code>TOOLWATCH_TOKEN</code>.
      </Text>
    </>
  )
  showToken({ title: `Token for ${agent_name}`, token, help })
}

export function InviteForm({
  onJoined,
}: {
  onJoined: (joined: Output<'join.trade'>) => void
}): ReactNode {
  const [draft, edit, discard] = useDraft('invite', BLANK)
  const trade = useAction('join.trade', {
    inlineError: true,
    onSuccess(joined) {
      discard()
      // A dialog outlives this screen, and the token may be nowhere else.
      const { clients } = joined
      if (clients.length === 0 || clients.some(({ problem }) => problem)) showTeamToken(joined)
      onJoined(joined)
    },
  })
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault()
        trade.mutate(draft)
      }}
    >
      <Stack gap="sm">
        <Textarea
          required
          withAsterisk={false}
          label="Invite"
          placeholder="twi_…"
          rows={3}
          spellCheck={false}
          styles={{ input: { fontFamily: 'var(--mantine-font-family-monospace)' } }}
          value={draft.invite}
          onChange={(event) => edit({ ...draft, invite: event.currentTarget.value })}
        />
        <Checkbox.Group
          label="Clients"
          description="Each gets an entry for each of the team’s servers, beside its own. With none, you are shown the token."
          value={draft.clients}
          onChange={(ids) =>
            edit({ ...draft, clients: CLIENT_IDS.filter((id) => ids.includes(id)) })
          }
        >
          <SimpleGrid cols={3} spacing="xs" py="xs">
            {CLIENT_IDS.map((id) => (
              <Checkbox key={id} value={id} label={CLIENT_NAMES[id]} />
            ))}
          </SimpleGrid>
        </Checkbox.Group>
        <Checkbox
          label="One entry for all servers"
          description="Sources that the admin assigns later then need no update here."
          checked={draft.combined}
          onChange={(event) => edit({ ...draft, combined: event.currentTarget.checked })}
        />
        <ErrorNotice error={trade.error} />
        <Group>
          <Button type="submit" loading={trade.isPending}>
            Join
          </Button>
        </Group>
      </Stack>
    </form>
  )
}
