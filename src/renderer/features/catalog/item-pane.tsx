import { Stack } from '@mantine/core'
import { type ReactNode, useMemo } from 'react'
import { isJsonObject, listOf, objectOf, parseExact } from '../../../mcp/json.ts'
import { TYPE_WORDS } from '../../../shared/catalog-items.ts'
import type { Output } from '../../../shared/contract/index.ts'
import { counted } from '../../../shared/text.ts'
import { ClampedText } from '../../components/clamped-text.tsx'
import { Facts, Section } from '../../components/page.tsx'
import { Pane, PaneBody } from '../../components/split.tsx'
import { QueryView } from '../../components/states.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useEngine } from '../../services/engine.ts'
import { itemKey, type ItemName, itemPlaygroundRoute } from './item-rows.ts'
import { Definition, ModelName, TryIt, useStandingFacts } from './pane-parts.tsx'
import { SchemaTree } from './schema-tree.tsx'

type ItemDetail = Output<'items.get'>

/** A prompt's arguments are all strings, so they read as a schema of strings. */
function schemaOf(declared: unknown): unknown {
  const list = listOf(declared).filter(isJsonObject)
  const properties = list.map(({ name, description }) => [name, { type: 'string', description }])
  return {
    type: 'object',
    properties: Object.fromEntries(properties) as unknown,
    required: list.filter(({ required }) => required === true).map(({ name }) => name),
  }
}

function offerOf({ type, state }: ItemDetail): string {
  if (state === 'expired') return 'Still offered, though it may be out of date.'
  const hasStandIn = type === 'instructions' && state === 'awaiting_review'
  return hasStandIn ? 'Agents get the last approved instructions, if any.' : 'Not offered.'
}

function Detail({ item }: { item: ItemDetail }): ReactNode {
  const { source_id, type, name, description, definition_json: json } = item
  const definition = useMemo(() => objectOf(parseExact(json)), [json])
  const schema = useMemo(() => schemaOf(definition.arguments), [definition])
  const cost = useEngine('fit.itemTokens', { items: [{ source_id, type, name }] }, ['catalog'])
  const [tokens] = cost.data?.tokens ?? []
  const text = (value: unknown): ReactNode =>
    typeof value === 'string' ? <Untrusted text={value} /> : null
  const facts = {
    Name: type === 'template' ? text(definition.name) : null,
    Title: text(definition.title),
    'MIME type': text(definition.mimeType),
    'Model name': item.model_name && <ModelName name={item.model_name} />,
    ...useStandingFacts(item, offerOf(item)),
    Cost: tokens === undefined ? '…' : `About ${counted(tokens, 'token')} (an estimate)`,
  }
  if (type === 'instructions') {
    return (
      <PaneBody>
        <Facts facts={facts} />
        <Section title="Text" description="A client may put this before the model in each request.">
          <ClampedText size="sm" lines={200} text={description ?? ''} />
        </Section>
      </PaneBody>
    )
  }
  return (
    <PaneBody>
      <Stack gap="sm">
        <ClampedText size="sm" lines={6} text={description ?? 'No description.'} />
        <Facts facts={facts} />
      </Stack>
      {type === 'prompt' && (
        <Section title="Arguments">
          <SchemaTree schema={schema} />
        </Section>
      )}
      <Definition json={json} />
    </PaneBody>
  )
}

export function ItemPane({ onClose, ...item }: ItemName & { onClose: () => void }): ReactNode {
  const { source_id: source, type, name } = item
  const query = useEngine('items.get', { source, type, name }, ['catalog', 'sources'], {
    keepPrevious: true,
  })
  const { label } = TYPE_WORDS[type]
  const isText = type === 'instructions'
  return (
    <Pane
      label={label}
      title={isText ? label : <Untrusted text={name} />}
      action={<TryIt to={itemPlaygroundRoute(item)} label={isText ? 'Playground' : 'Try it'} />}
      onClose={onClose}
    >
      <QueryView query={query}>{(found) => <Detail key={itemKey(found)} item={found} />}</QueryView>
    </Pane>
  )
}
