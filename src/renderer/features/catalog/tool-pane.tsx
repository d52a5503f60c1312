import { Group, Stack, Text } from '@mantine/core'
import { memo, type ReactNode, useDeferredValue, useMemo } from 'react'
import { parseExact } from '../../../mcp/json.ts'
import { Slot } from '../../app/slot.tsx'
import { Tag } from '../../components/badges.tsx'
import { ClampedText } from '../../components/clamped-text.tsx'
import { member } from '../../components/json/shape.ts'
import { Facts, Section } from '../../components/page.tsx'
import { Pane, PaneBody } from '../../components/split.tsx'
import { QueryView } from '../../components/states.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { playgroundRoute } from '../../services/playground-route.ts'
import { Definition, ModelName, TryIt, useStandingFacts } from './pane-parts.tsx'
import { SchemaTree } from './schema-tree.tsx'
import { ToolFindings } from './tool-findings.tsx'
import { type ToolDetail, toolKey, useTool } from './tool-rows.ts'

/** For each hint, its words when true and when false. */
const HINTS = {
  readOnlyHint: ['Read-only', 'Not read-only'],
  destructiveHint: ['Destructive', 'Not destructive'],
  idempotentHint: ['Idempotent', 'Not idempotent'],
  openWorldHint: ['Open world', 'Closed world'],
}

function Hints({ annotations }: { annotations: unknown }): ReactNode {
  const hints = Object.entries(HINTS).flatMap(([name, [yes, no]]) => {
    const value = member(annotations, name)
    return typeof value === 'boolean' ? [value ? yes : no] : []
  })
  if (hints.length === 0) return null
  return (
    <Section
      title="Hints"
      description="The server’s own claims. They grant no access and change no policy."
    >
      <Group gap={6}>
        {hints.map((hint) => (
          <Tag key={hint} tone="gray">
            {hint}
          </Tag>
        ))}
      </Group>
    </Section>
  )
}

function ToolFacts({ tool }: { tool: ToolDetail }): ReactNode {
  const offer = tool.state === 'source_only' ? 'Offered under its native name.' : 'Not offered.'
  const standing = useStandingFacts(tool, offer)
  const modelName = tool.model_tool_name && (
    <>
      <ModelName name={tool.model_tool_name} />
      {tool.name_note && (
        <Text size="xs" c="dimmed">
          <Untrusted text={tool.name_note} />
        </Text>
      )}
    </>
  )
  return (
    <Facts
      facts={{
        'Model name':
          modelName ??
          `None, so ${tool.state === 'incompatible' ? 'it is not offered' : 'the combined endpoint does not offer it'}`,
        ...standing,
        Review:
          tool.awaiting_review && tool.state !== 'awaiting_review'
            ? 'Its change awaits approval too'
            : null,
      }}
    />
  )
}

const Detail = memo(function Detail({ tool }: { tool: ToolDetail }): ReactNode {
  const definition = useMemo(() => parseExact(tool.definition_json), [tool.definition_json])
  const output = member(definition, 'outputSchema')
  return (
    <PaneBody>
      <Stack gap="sm">
        <ToolFindings tool={tool} />
        <ClampedText size="sm" lines={6} text={tool.description ?? 'No description.'} />
        <ToolFacts tool={tool} />
      </Stack>
      <Section title="Arguments">
        <SchemaTree schema={member(definition, 'inputSchema')} />
      </Section>
      {output !== undefined && (
        <Section title="Structured result">
          <SchemaTree schema={output} />
        </Section>
      )}
      <Hints annotations={member(definition, 'annotations')} />
      <Slot name="tool.detail" props={{ tool }} />
      <Definition json={tool.definition_json} />
    </PaneBody>
  )
})

export function ToolPane(props: {
  source_id: string
  native_tool_name: string
  onClose: () => void
}): ReactNode {
  const query = useTool(props.source_id, props.native_tool_name)
  // Arrow keys move through the list at once, and the detail catches up.
  const settled = useDeferredValue(query.data)
  return (
    <Pane
      label="Tool"
      title={<Untrusted text={props.native_tool_name} />}
      action={<TryIt to={playgroundRoute(props)} />}
      onClose={props.onClose}
    >
      <QueryView query={query}>
        {(tool) => <Detail key={toolKey(settled ?? tool)} tool={settled ?? tool} />}
      </QueryView>
    </Pane>
  )
}
