import type { Invoke } from '../../shared/contract/index.ts'
import type { Source } from '../../shared/contract/sources.ts'
import type { Tool } from '../../shared/contract/tools.ts'
import { sandboxOf } from '../../shared/targets/sandbox.ts'
import { withEngine } from '../engine.ts'
import { output, wantsJson } from '../output.ts'
import { withProgress } from '../progress.ts'
import { lines, type Text } from '../text.ts'
import { refusalsView } from './refusals.ts'
import { sourceView } from './sources.ts'

async function checkedTools(invoke: Invoke, source: Source): Promise<Tool[]> {
  if (!source.last_check?.ok || source.retained_tool_count === 0) return []
  return (await invoke('tools.list', { source: source.source_id })).tools
}

/** Runs a command whose result is a Source. In JSON its `last_check` is a whole Check. */
export function outputSource(
  work: (invoke: Invoke) => Promise<Source>,
  forPeople?: (source: Source) => Text,
): Promise<void> {
  return withEngine(async ({ invoke }) => {
    const source = await withProgress('Waiting for the server', () => work(invoke))
    // A one-line answer, as for `disable`, must not make the keychain prompt.
    const { secrets } = forPeople
      ? { secrets: [] }
      : await invoke('secrets.list', { source: source.source_id })
    const { last_check: check, compatible_tool_count, retained_tool_count } = source
    const showsTools = wantsJson() || (!forPeople && compatible_tool_count < retained_tool_count)
    const tools = showsTools ? await checkedTools(invoke, source) : []
    const isConfined = !forPeople && sandboxOf(source)
    const refused = isConfined
      ? await invoke('sandbox.refusals', { source: source.source_id })
      : undefined
    const json = {
      ...source,
      last_check: check && { ...check, tools },
      ...(!forPeople && { secrets }),
      ...refused,
    }
    output(
      json,
      () =>
        forPeople?.(source) ??
        lines(sourceView(source, secrets, tools), refusalsView(source, refused?.refusals)),
    )
  })
}
