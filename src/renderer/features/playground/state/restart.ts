import type { Invoke } from '../../../../shared/contract/index.ts'
import type { Source } from '../../../../shared/contract/sources.ts'
import { askBeforeCutting } from '../../../components/ask-before-cutting.tsx'
import { useAction } from '../../../services/engine.ts'
import { useServices } from '../../../services/services.ts'
import { showError, showFailureOf } from '../../../services/toast.ts'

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

/** A restart that no run follows. */
export function useRestart(source: Source): { start: () => void; isPending: boolean } {
  const { invoke } = useServices()
  const { mutate, isPending } = useAction('playground.restart', {
    onSuccess: ({ failure }) => failure !== null && showError(failure),
  })
  const question = { action: 'Restart', onConfirm: () => mutate({ source: source.source_id }) }
  return {
    start: () => showFailureOf('restart', askBeforeRestart(invoke, source, question)),
    isPending,
  }
}
