import type { Invoke } from '../../../shared/contract/index.ts'
import type { Source } from '../../../shared/contract/sources.ts'
import { askBeforeCutting } from '../../components/ask-before-cutting.tsx'

/** The Playground's restart cuts Agents off only where everyone shares one process. */
export function askBeforeRestart(
  invoke: Invoke,
  { source_id: source, source_name: name }: Source,
  question: { action: string; onConfirm: () => void },
): Promise<void> {
  return invoke('playground.state', { source }).then(({ shared }) =>
    shared
      ? askBeforeCutting(invoke, { source, title: `Restart ${name}?`, ...question })
      : question.onConfirm(),
  )
}
