import { Text } from '@mantine/core'
import { type ReactNode, useMemo } from 'react'
import type { JsonObject } from '../../../mcp/json.ts'
import type { Source } from '../../../shared/contract/sources.ts'
import { MASK } from '../../../shared/payload.ts'
import { counted } from '../../../shared/text.ts'
import { Notice } from '../../components/notice.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useServices } from '../../services/services.ts'
import type { Complete } from './form/context.ts'
import { Described } from './parts/described.tsx'
import { ToolsOnly } from './parts/held-back.tsx'
import { RunView } from './result/run-view.tsx'
import { RunBar } from './run-bar.tsx'
import { useBench } from './state/benches.ts'
import { expanded, schemaOfRead } from './state/reads.ts'
import { textIn, useListing } from './state/session.ts'
import { keyOf, type ListedSubject, type Subject } from './state/subject.ts'
import { useArguments } from './state/use-arguments.ts'
import { Subscription } from './subscription.tsx'
import { Workbench } from './workbench.tsx'
import classes from './parts/playground.module.css'

function useCompletions({ source, kind, name }: Subject, values: JsonObject): Complete {
  const { invoke } = useServices()
  const ref = kind === 'prompt' ? { type: 'ref/prompt', name } : { type: 'ref/resource', uri: name }
  return async (field, value) => {
    const others = Object.entries(values).filter(
      ([each, given]) => each !== field && typeof given === 'string',
    )
    const context = { arguments: Object.fromEntries(others) }
    const params_json = JSON.stringify({ ref, argument: { name: field, value }, context })
    return invoke('playground.complete', { source, params_json })
  }
}

/** A prompt, a resource or a template. One that the server does not list can be tried too. */
export function ReadBench({
  source,
  subject,
}: {
  source: Source
  subject: ListedSubject
}): ReactNode {
  const { kind, name } = subject
  const listing = useListing(source, kind)
  const definition = listing.data?.get(name)?.value
  const schemaJson = useMemo(
    () => JSON.stringify(schemaOfRead(subject, definition)),
    [subject, definition],
  )
  const args = useArguments(keyOf(subject), schemaJson)
  const complete = useCompletions(subject, args.value)
  const run = useBench(keyOf(subject))?.run
  const uri =
    kind === 'template' ? expanded(name, args.value) : kind === 'resource' ? name : undefined
  const isStrict = source.contract === 'strict'
  const isMasked = kind === 'resource' && name.includes(MASK)
  const held = args.incomplete !== undefined || source.needs_client || isStrict || isMasked
  const request = { subject, json: args.json }
  const size = definition?.size
  const facts = [textIn(definition, 'mimeType'), typeof size === 'number' && counted(size, 'byte')]
  return (
    <>
      <RunBar source={source} request={request} held={held} />
      <Workbench
        roomy
        subject={subject}
        args={kind === 'resource' || (!definition && listing.isLoading) ? undefined : args}
        complete={complete}
        result={<RunView subject={subject} run={run} canRun={!held} />}
      >
        {isStrict && <ToolsOnly source={source} />}
        {isMasked && (
          <Notice tone="yellow" title="A secret in this URI was masked">
            Enter the whole URI in the search box to read it.
          </Notice>
        )}
        {kind !== 'resource' && listing.isSuccess && !definition && (
          <Notice tone="yellow" title={`The server does not list this ${kind}`} />
        )}
        <Described definition={definition} />
        {uri !== undefined && (
          <div className={classes.uri}>
            <output aria-label="URI">
              <Untrusted block mono text={uri} />
            </output>
            <Text size="xs" c="dimmed">
              <Untrusted text={facts.filter(Boolean).join(' · ')} />
            </Text>
            {!held && <Subscription key={uri} uri={uri} request={request} />}
          </div>
        )}
      </Workbench>
    </>
  )
}
