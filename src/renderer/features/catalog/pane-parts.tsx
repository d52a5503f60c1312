import { Button, Group, Text } from '@mantine/core'
import { IconPlayerPlay } from '@tabler/icons-react'
import { type ReactNode, useState } from 'react'
import { Link } from 'wouter'
import type { Tool } from '../../../shared/contract/tools.ts'
import { TOOL_STATE } from '../../../shared/tool-states.ts'
import { NEEDS_CLIENT } from '../../../shared/words/sessions.ts'
import { CopyButton } from '../../components/copy.tsx'
import { JsonView } from '../../components/json/json-view.tsx'
import { TextLink } from '../../components/link.tsx'
import { Section } from '../../components/page.tsx'
import { RelativeTime } from '../../components/time.tsx'
import { StateOfTool, useWaitsForClient } from './tool-state.tsx'

type Entry = Pick<Tool, 'source_id' | 'source_name' | 'state' | 'last_observed_at'>

/** The facts that every pane has. `offer` says what Agents get while it is not active. */
export function useStandingFacts(entry: Entry, offer: string): Record<string, ReactNode> {
  const { state } = entry
  const advice = useWaitsForClient(entry)
    ? NEEDS_CLIENT.meaning
    : `${offer} ${TOOL_STATE[state].nextStep}`
  return {
    Source: <TextLink to={`/sources/${entry.source_id}`}>{entry.source_name}</TextLink>,
    State: (
      <>
        <StateOfTool tool={entry} />
        {state !== 'active' && state !== 'incompatible' && (
          <Text size="xs" c="dimmed">
            {advice}
          </Text>
        )}
      </>
    ),
    Catalog: (
      <>
        Read <RelativeTime at={entry.last_observed_at} />
      </>
    ),
  }
}

export function ModelName({ name }: { name: string }): ReactNode {
  return (
    <Group gap={4} wrap="nowrap">
      <code>{name.split(/(?<=_)/).flatMap((word, at) => [word, <wbr key={at} />])}</code>
      <CopyButton label="model name" value={name} />
    </Group>
  )
}

export function Definition({ json }: { json: string }): ReactNode {
  const [shows, setShows] = useState(false)
  const toggle = (
    <Button variant="default" size="xs" aria-expanded={shows} onClick={() => setShows(!shows)}>
      {shows ? 'Hide JSON' : 'Show JSON'}
    </Button>
  )
  return (
    <Section title="Definition" actions={toggle}>
      {shows && <JsonView json={json} />}
    </Section>
  )
}

export function TryIt({ to, label = 'Try it' }: { to: string; label?: string }): ReactNode {
  return (
    <Button component={Link} to={to} size="xs" leftSection={<IconPlayerPlay size={13} />}>
      {label}
    </Button>
  )
}
