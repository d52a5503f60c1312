import type { Call } from '../../shared/contract/calls.ts'
import { OUTCOME, REASON } from '../../shared/explanations.ts'
import { formatDuration } from '../../shared/words/durations.ts'
import { line, lines, paint, type Text } from '../text.ts'

type Ended = Pick<Call, 'outcome' | 'reason' | 'error' | 'duration_ms'>

/** `advises` is for a Call of a saved Source, which is what a Reason's next step speaks of. */
export function outcomeView(
  { outcome, reason, error, duration_ms }: Ended,
  advises: boolean,
): Text {
  const { label } = OUTCOME[outcome ?? 'other']
  if (!reason) return paint('faint', `${label} in ${formatDuration(duration_ms ?? 0)}`)
  const { meaning, nextStep } = REASON[reason]
  // A Tool's own error is its result, which is already on stdout.
  const cause = reason === 'tool_error' ? meaning : (error ?? meaning)
  return lines(
    line(paint('bad', `${label} (${reason}): `), cause),
    advises && nextStep && `Next step: ${nextStep}`,
  )
}
