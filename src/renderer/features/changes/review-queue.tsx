import { Button, Text } from '@mantine/core'
import { IconChecks } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import type { Awaiting } from '../../../shared/contract/history.ts'
import { changesIn } from '../../../shared/words/changes.ts'
import { countedDefinitions } from '../../../shared/words/history.ts'
import { whoseSessions } from '../../../shared/words/sessions.ts'
import { askFirst } from '../../components/confirm.ts'
import { Toolbar } from '../../components/page.tsx'
import { Empty, QueryView } from '../../components/states.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useAction, useEngine } from '../../services/engine.ts'
import { useFilters } from '../../services/route.ts'
import { ChangedTools } from './changed-tools.tsx'
import { ToolDiff } from './tool-diff.tsx'

/** Each approval names the definition on the screen, so that a newer one never passes unseen. */
function useApproval(source: string): {
  approve: (tools: Awaiting[]) => void
  pending: boolean
} {
  const [, setFilters] = useFilters()
  const action = useAction('sources.approve')
  function approve(waiting: Awaiting[]): void {
    setFilters({ view: 'review' }, { replace: true })
    const items = waiting.map(({ type, name, definition_hash }) => ({
      type,
      name,
      definition_hash,
    }))
    action.mutate({ source, items })
  }
  return { approve, pending: action.isPending }
}

export function ReviewQueue({ source, views }: { source: string; views: ReactNode }): ReactNode {
  const queue = useEngine('history.review', { source }, ['catalog', 'sources', 'sessions'])
  const { approve, pending } = useApproval(source)
  const tools = queue.data ? changesIn(queue.data) : []
  const approveAll = (): void =>
    askFirst({
      title: `Approve ${countedDefinitions(tools)}?`,
      body: 'Agents are offered these definitions at once. A later change is withheld again.',
      action: 'Approve all',
      danger: false,
      onConfirm: () => approve(tools),
    })

  return (
    <>
      <Toolbar>
        {views}
        <Text c="dimmed" flex={1}>
          What is new or changed is withheld until you approve it.
        </Text>
        {tools.length > 1 && (
          <Button size="xs" variant="default" loading={pending} onClick={approveAll}>
            Approve all
          </Button>
        )}
      </Toolbar>
      <QueryView query={queue}>
        {() =>
          tools.length === 0 ? (
            <Empty icon={IconChecks} title="Nothing to review">
              Everything is as it was last approved.
            </Empty>
          ) : (
            <ChangedTools label="Changes that await review" tools={tools}>
              {(tool) => <WaitingDiff source={source} tool={tool} />}
            </ChangedTools>
          )
        }
      </QueryView>
    </>
  )
}

function WaitingDiff({ source, tool }: { source: string; tool: Awaiting }): ReactNode {
  const { type, name, definition_hash } = tool
  const input = { source, type, name, definition_hash }
  const sides = useEngine('history.reviewDefinitions', input, ['sources'])
  const { approve, pending } = useApproval(source)
  const action = (
    <Button size="xs" disabled={!sides.isSuccess} loading={pending} onClick={() => approve([tool])}>
      Approve
    </Button>
  )
  const whose = whoseSessions(tool.listed_to) || 'a session that has ended'
  const note = (
    <>
      {!tool.in_catalog && (
        <Text c="dimmed">
          The server listed this definition to <Untrusted text={whose} />. Other clients and folders
          may get another, and each is approved on its own.
        </Text>
      )}
      {type === 'instructions' && tool.kind === 'changed' && (
        <Text c="dimmed">
          Until you approve these, Agents get the catalog’s last approved instructions.
        </Text>
      )}
    </>
  )
  return (
    <ToolDiff
      note={note}
      tool={tool}
      sides={sides}
      titles={['Approved', 'Awaiting review']}
      action={action}
    />
  )
}
