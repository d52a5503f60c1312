import { Text } from '@mantine/core'
import type { ReactNode } from 'react'
import type { Source } from '../../../shared/contract/sources.ts'
import type { Complete } from './form/context.ts'
import { ToolsOnly } from './parts/held-back.tsx'
import { RunView } from './result/run-view.tsx'
import { RunBar } from './run-bar.tsx'
import { useBench } from './state/benches.ts'
import { keyOf, type Subject } from './state/subject.ts'
import { useArguments } from './state/use-arguments.ts'
import { Workbench } from './workbench.tsx'

const SCHEMA = JSON.stringify({
  type: 'object',
  properties: { method: { type: 'string' }, params: {} },
  required: ['method'],
})

const USUAL_METHODS = [
  'ping',
  'server/discover',
  'tools/list',
  'prompts/list',
  'resources/list',
  'resources/templates/list',
  'tasks/list',
  'skills/list',
  'skills/get',
]

const complete: Complete = async (field, typed) => ({
  values: field === 'method' ? USUAL_METHODS.filter((method) => method.includes(typed)) : [],
  has_more: false,
})

/** For the methods that have no view of their own. */
export function RequestBench({ source, subject }: { source: Source; subject: Subject }): ReactNode {
  const args = useArguments(keyOf(subject), SCHEMA)
  const run = useBench(keyOf(subject))?.run
  const isStrict = source.contract === 'strict'
  const held = source.needs_client || isStrict
  return (
    <>
      <RunBar source={source} request={{ subject, json: args.json }} held={held} />
      <Workbench
        roomy
        subject={subject}
        args={args}
        complete={complete}
        result={<RunView subject={subject} run={run} canRun={!held} />}
      >
        {isStrict && <ToolsOnly source={source} />}
        <Text size="sm">One page of a list, a method of an extension, or one of your own.</Text>
      </Workbench>
    </>
  )
}
