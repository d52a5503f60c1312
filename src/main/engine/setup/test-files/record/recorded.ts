import { isJsonObject, type JsonObject, objectOf } from '../../../../../mcp/json.ts'
import type { Invoke, ParsedInput } from '../../../../../shared/contract/index.ts'
import type { CallDetail, RecordedCall } from '../../../../../shared/contract/tasks.ts'
import type { StepRequest, TestDraft } from '../../../../../shared/contract/test-files.ts'
import { ToolwatchError } from '../../../../../shared/errors.ts'
import { OUTCOME } from '../../../../../shared/explanations.ts'
import { MIB } from '../../../../../shared/limits.ts'
import { payloadValue } from '../../../../../shared/payload.ts'
import { counted, listed } from '../../../../../shared/text.ts'
import { calledName, missingPayload, payloadCaveat } from '../../../../../shared/words/calls.ts'
import { isPassedOn } from '../../../live/calls/classify.ts'
import type { Reply } from '../run/expectations.ts'
import type { Period } from './paths.ts'

/** A Call or a read as it was made, with nothing replaced yet. */
export interface RecordedStep extends Pick<StepRequest, 'kind' | 'name'> {
  args: JsonObject
  answers: JsonObject[]
  reply: Reply
}

export interface Recording extends Pick<TestDraft, 'source_id' | 'sources' | 'task_calls'> {
  steps: RecordedStep[]
  /** The client's folder, if its bridge told it. */
  folder: string | undefined
  period: Period
  notes: string[]
}

const MOST_STEPS = 500
const MOST_CHARACTERS = 8 * MIB
const KINDS = { tool: 'call', prompt: 'prompt', resource: 'read' } as const

function refuse(message: string): never {
  throw new ToolwatchError('invalid_input', message)
}

/** Why no server would end it the same way again. */
function unrepeatable({ outcome, reason, sent }: RecordedCall): string | undefined {
  if (outcome === null) return 'is still running'
  if (!sent) return 'was never sent to a server'
  if (isPassedOn({ outcome, reason }) || reason === 'protocol_error') return undefined
  return `ended as “${OUTCOME[outcome].label}”, with no reply to expect`
}

function stepOf(call: CallDetail, notes: string[]): RecordedStep {
  const named = `Call ${call.id} (${calledName(call)})`
  const params = call.arguments_cut ? undefined : payloadValue(call.arguments_json)
  if (!isJsonObject(params)) {
    const why = payloadCaveat(call, 'arguments') ?? missingPayload(call, 'arguments')
    refuse(`${named} cannot be made again, because its arguments are not there whole. ${why}`)
  }
  if (call.rounds.length < call.round_count) refuse(`Not every answer of ${named} is retained.`)
  const answers = call.rounds.flatMap(({ method, state, answer_json, answer_cut }) => {
    const answer = state === 'answered' && !answer_cut ? payloadValue(answer_json) : undefined
    if (state === 'answered' && !isJsonObject(answer)) {
      refuse(`${named} cannot be made again, because an answer was cut or is not retained.`)
    }
    if (isJsonObject(answer) && !('error' in answer)) return [answer]
    return method === 'elicitation/create' ? [{ action: 'cancel' }] : []
  })
  const result = call.result_cut ? undefined : payloadValue(call.result_json)
  const isError = call.reason === 'protocol_error'
  if (!isJsonObject(result) && !isError) {
    const why = call.result_cut ? 'was cut' : 'is not whole'
    notes.push(`The result of ${named} ${why}, so its step expects only the Outcome.`)
  }
  const name = call.kind === 'tool' ? call.native_tool_name : (params.uri ?? params.name)
  return {
    kind: KINDS[call.kind],
    name: typeof name === 'string' ? name : calledName(call),
    args: call.kind === 'tool' ? params : objectOf(params.arguments),
    answers,
    reply: {
      outcome: call.outcome ?? 'other',
      reason: call.reason,
      sent: true,
      detail: (isError && call.error) || undefined,
      result: isJsonObject(result) ? result : undefined,
    },
  }
}

function sourcesOf(calls: RecordedCall[]): Recording['sources'] {
  return [...Map.groupBy(calls, ({ source_id }) => source_id ?? '')]
    .map(([id, own]) => ({ id, name: own[0]?.source_name ?? id, calls: own.length }))
    .toSorted((a, b) => b.calls - a.calls)
}

/** The Calls that a test is made of, oldest first. A test has one server, so they have one Source. */
export async function readRecording(
  invoke: Invoke,
  { call: id, task, source }: Omit<ParsedInput<'tests.draft'>, 'file'>,
): Promise<Recording> {
  const one = id === undefined ? undefined : await invoke('calls.get', { id })
  const taskId =
    typeof task === 'string' ? task : (one?.task_id ?? refuse('Name a Call or a Task.'))
  const page = await invoke('calls.list', { task: taskId, limit: MOST_STEPS + 1 })
  const wanted = one && !task ? [one] : page.calls.toReversed()
  if (wanted.length === 0) refuse(`There is no Task ${taskId}, or it is no longer retained.`)
  if (wanted.length > MOST_STEPS) refuse(`A Task of over ${MOST_STEPS} Calls cannot be one test.`)

  const reasons = wanted.flatMap((call) => {
    const why = unrepeatable(call)
    return why ? [`Call ${call.id} (${calledName(call)}) ${why}`] : []
  })
  const usable = wanted.filter((call) => !unrepeatable(call))
  const sources = sourcesOf(usable)
  const chosen =
    sources.find((each) => each.id === (source ?? one?.source_id)) ??
    sources[0] ??
    refuse(`No test can be made: ${reasons[0]}.`)

  const notes = reasons.slice(0, 3).map((reason) => `${reason}, so it is left out.`)
  if (reasons.length > 3) notes.push(`So are ${counted(reasons.length - 3, 'other Call')}.`)
  const others = sources.filter((each) => each !== chosen).map(({ name }) => name)
  if (others.length > 0) {
    notes.push(`A test has one server, so the Calls to ${listed(others)} are left out.`)
  }
  if (task && page.retained_since) notes.push('The Task’s first Calls are no longer retained.')

  const own = usable.filter(({ source_id }) => source_id === chosen.id)
  const steps: RecordedStep[] = []
  let size = 0
  for (const call of own) {
    const detail = await invoke('calls.get', { id: call.id })
    size += (detail.arguments_json?.length ?? 0) + (detail.result_json?.length ?? 0)
    if (size > MOST_CHARACTERS) refuse('A Task with over 8 MiB of payloads cannot be one test.')
    steps.push(stepOf(detail, notes))
  }
  const folder = own[0]?.session?.folder ?? undefined
  const period = {
    from: Math.min(...own.map((it) => Date.parse(it.started_at))),
    to: Math.max(
      ...own.map(
        (it) => Date.parse(it.started_at) + (it.hold?.waited_ms ?? 0) + (it.duration_ms ?? 0),
      ),
    ),
  }
  const about = { sources, source_id: chosen.id, task_calls: page.calls.length }
  return { steps, folder, period, notes, ...about }
}
