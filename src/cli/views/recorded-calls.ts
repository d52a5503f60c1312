import type { Output } from '../../shared/contract/index.ts'
import type { CallDetail, RecordedCall } from '../../shared/contract/tasks.ts'
import type { Outcome } from '../../shared/domain.ts'
import { payloadText } from '../../shared/payload.ts'
import {
  explanationOf,
  missingPayload,
  pastRetention,
  payloadCaveat,
  VERDICT,
} from '../../shared/words/calls.ts'
import { formatDuration } from '../../shared/words/durations.ts'
import { fields, table } from '../table.ts'
import { line, lines, paint } from '../text.ts'
import type { Text, TextTone } from '../text.ts'
import { localTime } from '../time.ts'

const TONES: Partial<Record<Outcome, TextTone>> = { succeeded: 'good', failed: 'bad' }

function outcomeCell({ outcome }: RecordedCall): Text {
  return outcome === null ? paint('faint', 'running') : paint(TONES[outcome] ?? 'warn', outcome)
}

function took({ duration_ms, sent }: RecordedCall): string | null {
  return duration_ms === null || !sent ? null : formatDuration(duration_ms)
}

export function callTable({ calls, next_cursor, retained_since }: Output<'calls.list'>): Text {
  const gone = retained_since !== null && paint('faint', pastRetention(localTime(retained_since)))
  if (calls.length === 0) return lines('No Calls.', gone)
  return lines(
    table(calls, [
      { title: 'Id', cell: (call) => call.id },
      { title: 'Started', cell: (call) => localTime(call.started_at) },
      { title: 'Agent', cell: (call) => call.agent_name },
      { title: 'Source', cell: (call) => call.source_name },
      { title: 'Tool', cell: (call) => call.model_tool_name ?? call.native_tool_name },
      { title: 'Took', cell: took, align: 'right' },
      { title: 'Outcome', cell: outcomeCell },
      { title: 'Reason', cell: (call) => call.reason },
    ]),
    next_cursor !== null && paint('faint', 'There are older Calls: raise --limit to see them.'),
    gone,
  )
}

function effectView({ effect }: CallDetail): Text {
  const reversible = { true: 'reversible', false: 'not reversible', null: 'reversibility unknown' }
  const reach = effect.reach === 'unknown' ? 'reach unknown' : effect.reach
  const traits = [effect.action, reach, reversible[`${effect.reversible}`]].join(', ')
  return lines(
    `${traits} (an estimate, ${effect.confidence} confidence)`,
    ...effect.evidence.map(({ text }) => paint('faint', text)),
  )
}

function payloadView(call: CallDetail, part: 'arguments' | 'result'): Text {
  const json = call[`${part}_json`]
  const caveat = payloadCaveat(call, part)
  return lines(
    '',
    line(paint('strong', part === 'result' ? 'Result' : 'Arguments'), caveat ? `  ${caveat}` : ''),
    json === null ? paint('faint', missingPayload(call, part)) : payloadText(json),
  )
}

export function callDetailView(call: CallDetail): Text {
  const explanation = explanationOf(call)
  const { resolution } = call
  return lines(
    fields({
      Call: call.id,
      Task: call.task_id,
      Agent: call.agent_name,
      Source: call.source_name,
      'Model name': call.model_tool_name,
      'Native name': call.native_tool_name,
      Started: localTime(call.started_at),
      Took: took(call) ?? undefined,
      Sent: call.sent ? 'yes' : 'no',
      Outcome: line(outcomeCell(call), call.reason ? ` (${call.reason})` : ''),
      Meaning: call.outcome === 'succeeded' ? undefined : explanation?.meaning,
      Error: call.error ?? undefined,
      'Next step': call.outcome === 'succeeded' || resolution ? undefined : explanation?.nextStep,
      Resolved: resolution
        ? lines(
            `${VERDICT[resolution.verdict]}, ${localTime(resolution.resolved_at)}`,
            resolution.note || null,
          )
        : undefined,
      Effect: effectView(call),
    }),
    payloadView(call, 'arguments'),
    payloadView(call, 'result'),
  )
}
