import { Button, Checkbox, Stack, Text } from '@mantine/core'
import { useState, type ReactNode } from 'react'
import { Link, useParams } from 'wouter'
import type { Client, ConnectPlan } from '../../../shared/contract/clients.ts'
import type { Output } from '../../../shared/contract/index.ts'
import { ToolwatchError } from '../../../shared/errors.ts'
import {
  canBeTakenOut,
  CLIENT_FAULTS,
  unassignedSentence,
  undoSentences,
} from '../../../shared/words/clients.ts'
import { CodeBlock } from '../../components/json/code-block.tsx'
import { ErrorNotice, Notice } from '../../components/notice.tsx'
import { Page, PageBody, Section } from '../../components/page.tsx'
import { Empty, QueryView } from '../../components/states.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useAction, useEngine } from '../../services/engine.ts'
import { useAgents } from '../../services/reads.ts'
import { useFilters } from '../../services/route.ts'
import { Contact } from './contact.tsx'
import { ServerList } from './server-list.tsx'
import { useClients } from './state.tsx'

interface Option {
  on: boolean
  set: (on: boolean) => void
}

function Servers({ plan, takeOut }: { plan: ConnectPlan; takeOut: Option }): ReactNode {
  const { servers, client_name: name } = plan
  const importButton = servers.some(({ source_id }) => source_id === null) && (
    <Button component={Link} to="/connections/import" variant="default">
      Import
    </Button>
  )
  const description =
    servers.length > 0
      ? 'Those that you have imported are assigned to its Agent.'
      : `${name} lists none. Assign Sources on its Agent’s page after the set-up.`
  return (
    <Section title="Its servers" description={description} actions={importButton}>
      {servers.length > 0 && <ServerList servers={servers} takeOut={takeOut.on} />}
      {plan.unassigned.length > 0 && (
        <Notice tone="yellow" title="If you set it up again">
          <Untrusted text={unassignedSentence(plan.unassigned)} block />
        </Notice>
      )}
      {servers.some(canBeTakenOut) && (
        <Checkbox
          label="Take the originals out of the client"
          description="Otherwise it lists their Tools twice. Undo puts them back."
          checked={takeOut.on}
          onChange={(event) => takeOut.set(event.currentTarget.checked)}
        />
      )}
    </Section>
  )
}

function OwnEntry({
  client,
  plan,
  http,
}: {
  client: Client
  plan: ConnectPlan
  http: Option
}): ReactNode {
  return (
    <Section
      title="The entry"
      description={
        <Text span inherit style={{ overflowWrap: 'anywhere' }}>
          In {plan.file}. Everything else in the file stays as it is.
        </Text>
      }
    >
      <CodeBlock text={plan.snippet.trimEnd()} isJson={plan.snippet.startsWith('{')} />
      {client.supports_http && (
        <Checkbox
          label="Connect by URL"
          description="The URL answers only while Toolwatch runs. The bridge starts it when needed."
          checked={http.on}
          onChange={(event) => http.set(event.currentTarget.checked)}
        />
      )}
    </Section>
  )
}

/** On the page, since a toast would be gone before a loss has been read. */
function Undone({ result }: { result: Output<'clients.undo'> }): ReactNode {
  const [title, ...details] = undoSentences(result)
  return (
    <Notice tone={result.problems.length > 0 ? 'yellow' : 'green'} title={title}>
      <Untrusted text={[...details, ...result.problems].join('\n')} block />
    </Notice>
  )
}

function SetUp({ client }: { client: Client }): ReactNode {
  const [{ agent }, setFilters] = useFilters()
  const [http, setHttp] = useState(client.set_up?.http ?? false)
  const [takeOut, setTakeOut] = useState(!client.set_up)
  const chosenAgent = useAgents().data?.agents.find(({ id }) => id === agent)
  const request = { client: client.id, http, agent }
  const preview = useEngine('clients.previewConnect', request, ['sources', 'catalog', 'agents'], {
    keepPrevious: true,
  })
  const connect = useAction('clients.connect', {
    inlineError: true,
    onSuccess: () => setFilters({ agent: null }, { replace: true }),
  })
  const undo = useAction('clients.undo', { onSuccess: () => connect.reset() })
  const undone = client.set_up ? undefined : undo.data
  const fault = client.set_up?.fault
  const needsSetUp = !client.set_up || (fault && !CLIENT_FAULTS[fault.code].fixFirst)
  const badFile = preview.error instanceof ToolwatchError && preview.error.code === 'invalid_input'
  const retry = (
    <Button variant="default" onClick={() => void preview.refetch()}>
      Retry
    </Button>
  )

  const actions = (
    <>
      {client.set_up && (
        <Button
          variant="default"
          loading={undo.isPending}
          onClick={() => undo.mutate({ client: client.id })}
        >
          Undo
        </Button>
      )}
      <Button
        variant={needsSetUp ? 'filled' : 'default'}
        disabled={!preview.data}
        loading={connect.isPending}
        onClick={() => connect.mutate({ ...request, take_out: takeOut })}
      >
        {client.set_up ? 'Set up again' : `Connect ${client.name}`}
      </Button>
    </>
  )
  const content = (plan: ConnectPlan): ReactNode => (
    <PageBody narrow>
      {(client.set_up || undone || chosenAgent || connect.error) && (
        <Stack gap="sm">
          <ErrorNotice error={connect.error} />
          <Contact client={client} />
          {undone && <Undone result={undone} />}
          {chosenAgent && (
            <Notice tone="yellow" title={`“${chosenAgent.name}” gets a new token`}>
              Anything that uses its present token loses access.
            </Notice>
          )}
        </Stack>
      )}
      <Servers plan={plan} takeOut={{ on: takeOut, set: setTakeOut }} />
      <OwnEntry client={client} plan={plan} http={{ on: http, set: setHttp }} />
    </PageBody>
  )
  return (
    <Page
      title={client.name}
      parent={{ title: 'Set up a client', to: '/clients' }}
      actions={actions}
    >
      {badFile ? (
        <Empty title="Its config needs a fix first" action={retry}>
          {preview.error?.message}
        </Empty>
      ) : (
        <QueryView query={preview}>{content}</QueryView>
      )}
    </Page>
  )
}

export function ClientScreen(): ReactNode {
  const { id } = useParams()
  return (
    <QueryView query={useClients()}>
      {({ clients }) => {
        const client = clients.find((it) => it.id === id)
        return client ? (
          <SetUp key={id} client={client} />
        ) : (
          <Empty level={1} title="No such client" />
        )
      }}
    </QueryView>
  )
}
