import { Autocomplete, Group, TextInput } from '@mantine/core'
import { useDebouncedValue } from '@mantine/hooks'
import { IconHelpCircle } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import type { Agent } from '../../../shared/contract/agents.ts'
import { MINUTE, timestamp } from '../../../shared/time.ts'
import { Notice } from '../../components/notice.tsx'
import { PageBody } from '../../components/page.tsx'
import { Empty, QueryView } from '../../components/states.tsx'
import { useEngine } from '../../services/engine.ts'
import { useFilters } from '../../services/route.ts'
import { Suggestions } from './suggestions.tsx'
import { Verdict } from './verdict.tsx'

/** The form that a `datetime-local` input holds. */
function asLocalInput(at: string | undefined): string {
  const date = new Date(at ?? NaN)
  if (Number.isNaN(date.getTime())) return ''
  return timestamp(date.getTime() - date.getTimezoneOffset() * MINUTE).slice(0, 19)
}

interface AnswerProps {
  agent: Agent
  tool: string
  at?: string
  similar: string[]
}

function Answer({ agent, tool, at, similar }: AnswerProps): ReactNode {
  const topics = at ? [] : (['agents', 'sources', 'catalog'] as const)
  const query = useEngine('agents.why', { agent: agent.id, tool, at }, topics, {
    keepPrevious: true,
  })
  if (query.error && 'code' in query.error && query.error.code === 'invalid_input') {
    return <Notice tone="yellow" title={query.error.message} />
  }
  return (
    <QueryView query={query}>
      {(why) => (
        <>
          <Verdict agent={agent} why={why} past={at !== undefined} />
          {why.reason === 'unknown_tool' && (
            <Suggestions agent={agent} names={similar.filter((name) => name !== tool)} />
          )}
        </>
      )}
    </QueryView>
  )
}

export function WhyTab({ agent }: { agent: Agent }): ReactNode {
  const [{ tool = '', at }, setFilters] = useFilters()
  const [asked] = useDebouncedValue(tool.trim(), 150)
  const matches = useEngine(
    'tools.list',
    { query: asked, compatible: true, limit: 8 },
    ['catalog'],
    { keepPrevious: true },
  )
  const names = matches.data?.tools.flatMap((one) => one.model_tool_name ?? []) ?? []
  return (
    <PageBody narrow>
      <Group gap="sm" align="end">
        <Autocomplete
          label="Model name"
          placeholder="mcp_create_issue"
          flex={1}
          value={tool}
          data={names}
          filter={({ options }) => options}
          onChange={(value) => setFilters({ tool: value }, { replace: true })}
        />
        <TextInput
          label="Time, if in the past"
          type="datetime-local"
          step={1}
          defaultValue={asLocalInput(at)}
          onChange={({ currentTarget: { value } }) =>
            setFilters({ at: value && timestamp(Date.parse(value)) }, { replace: true })
          }
        />
      </Group>
      {asked ? (
        <Answer agent={agent} tool={asked} at={at} similar={names} />
      ) : (
        <Empty icon={IconHelpCircle} title="Name a Tool">
          You will see each step that a Call by {agent.name} has to pass, now or at any moment of
          the last 30 days.
        </Empty>
      )}
    </PageBody>
  )
}
