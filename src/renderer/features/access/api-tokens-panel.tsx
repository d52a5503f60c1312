import { Button, MultiSelect, Stack, Text, Textarea } from '@mantine/core'
import type { ReactNode } from 'react'
import type { ApiToken } from '../../../shared/contract/access.ts'
import { READ_AGENTS, READ_CATALOG, readAgent } from '../../../shared/permissions.ts'
import { askFirst } from '../../components/confirm.ts'
import { CopyField } from '../../components/copy.tsx'
import { ErrorNotice } from '../../components/notice.tsx'
import { Section } from '../../components/page.tsx'
import { Time } from '../../components/time.tsx'
import { showToken } from '../../components/token-dialog.tsx'
import { useDraft } from '../../services/drafts.ts'
import { useAction } from '../../services/engine.ts'
import { useAgents, useStatus } from '../../services/reads.ts'
import { showDone } from '../../services/toast.ts'
import { AddDialog, SubmitRow } from './add-dialog.tsx'

function BaseUrl(): ReactNode {
  const status = useStatus().data
  return (
    status?.url && (
      <CopyField label="Base URL" value={`${status.url}/tenants/${status.tenant_id}`} />
    )
  )
}

function showApiToken({ access_token: token, expires_at }: ApiToken): void {
  const help = (
    <Text size="sm">
      It works until <Time at={expires_at} precision="minute" />, and only with DPoP proofs signed
      by your private key.
    </Text>
  )
  showToken({ title: 'API token', token, help })
}

function TokenForm({ onClose }: { onClose: () => void }): ReactNode {
  const [draft, edit, discard] = useDraft('new API token', {
    jwk_json: '',
    permissions: [READ_CATALOG],
  })
  const agents = useAgents().data?.agents ?? []
  const issue = useAction('apiTokens.issue', {
    inlineError: true,
    onSuccess(token) {
      discard()
      showApiToken(token)
    },
  })
  const choices = [
    { value: READ_CATALOG, label: 'Read the catalog' },
    { value: READ_AGENTS, label: 'Read every Agent’s Tools' },
    ...agents.map(({ id, name }) => ({ value: readAgent(id), label: `Read the Tools of ${name}` })),
  ]
  return (
    <Stack
      component="form"
      onSubmit={(event) => {
        event.preventDefault()
        issue.mutate(draft, { onSuccess: onClose })
      }}
    >
      <Textarea
        label="Public key"
        description="A JSON Web Key. The private key stays with your script."
        placeholder='{"kty":"EC","crv":"P-256","x":"…","y":"…"}'
        rows={4}
        spellCheck={false}
        styles={{ input: { fontFamily: 'var(--mantine-font-family-monospace)' } }}
        data-autofocus
        value={draft.jwk_json}
        onChange={(event) => edit({ ...draft, jwk_json: event.currentTarget.value })}
      />
      <MultiSelect
        label="Permissions"
        data={choices}
        value={draft.permissions}
        onChange={(permissions) => edit({ ...draft, permissions })}
        searchable
      />
      <ErrorNotice error={issue.error} />
      <SubmitRow
        action="Issue"
        busy={issue.isPending}
        onCancel={() => {
          discard()
          onClose()
        }}
      />
    </Stack>
  )
}

export function ApiTokensPanel(): ReactNode {
  const revoke = useAction('apiTokens.revokeAll', {
    onSuccess: () => showDone('Every API token is revoked.'),
  })
  const askToRevoke = (): void =>
    askFirst({
      title: 'Revoke every API token?',
      body: 'Scripts need a new token at once. The tokens of Agents and Tool Hosts keep working.',
      action: 'Revoke all',
      onConfirm: () => revoke.mutate({}),
    })
  return (
    <Section
      title="API tokens"
      description="Let a script read the catalog, for an hour and with its own key."
      actions={
        <>
          <Button variant="default" onClick={askToRevoke}>
            Revoke all
          </Button>
          <AddDialog id="api-token" title="Issue a token">
            {(close) => <TokenForm onClose={close} />}
          </AddDialog>
        </>
      }
    >
      <BaseUrl />
    </Section>
  )
}
