import type { Check, CheckSummary } from '../../shared/contract/checks.ts'
import type { StoredSecret } from '../../shared/contract/secrets.ts'
import type { Source } from '../../shared/contract/sources.ts'
import type { Freshness } from '../../shared/domain.ts'
import { FAILING, FRESHNESS, POLICY, policyOf } from '../../shared/explanations.ts'
import { counted } from '../../shared/text.ts'
import { formatDuration } from '../../shared/words/durations.ts'
import { fields, table } from '../table.ts'
import { line, lines, paint, type Text, type TextTone } from '../text.ts'
import { localTime, relativeTime } from '../time.ts'
import { addressOf, targetFields } from './target.ts'
import { toolTable } from './tools.ts'

const FRESHNESS_TONES: Record<Freshness, TextTone> = {
  active: 'good',
  expired: 'bad',
  no_tools_reported: 'warn',
  not_observed: 'warn',
}

function freshnessOf({ freshness, failing_since }: Source): Text {
  const { label } = FRESHNESS[freshness]
  if (failing_since === null) return paint(FRESHNESS_TONES[freshness], label)
  return paint('bad', `${label}, ${FAILING.label.toLowerCase()}`)
}

function policyLabel(source: Source): string {
  return POLICY[policyOf(source)].label
}

function lastCheckOf({ last_check: check }: Source): Text {
  if (!check) return 'none yet'
  const when = relativeTime(check.finished_at)
  return check.failure
    ? paint('bad', `failed at ${check.failure.stage}, ${when}`)
    : `passed ${when}`
}

/** What a Check found, or its stage, cause and next step. */
function checkVerdict(check: CheckSummary): Text {
  const { failure } = check
  const found = `${counted(check.tool_count, 'Tool')} in ${formatDuration(check.duration_ms)}, MCP ${check.protocol_version}`
  return lines(
    failure
      ? line(paint('bad', `Check failed at ${failure.stage}: `), failure.message)
      : line(paint('good', 'Check passed: '), found),
    failure && `Next step: ${failure.next_step}`,
    ...check.warnings.map((warning) => line(paint('warn', 'Warning: '), warning)),
  )
}

export function checkView(check: Check): Text {
  return lines(check.tools.length > 0 && lines(toolTable(check.tools), ''), checkVerdict(check))
}

export function sourceTable(sources: Source[]): Text {
  if (sources.length === 0)
    return 'No Sources yet. Add one with: toolwatch connection add NAME --url URL'
  return table(sources, [
    { title: 'Source', cell: (source) => source.source_name },
    { title: 'Policy', cell: policyLabel },
    { title: 'Catalog', cell: freshnessOf },
    { title: 'Tools', cell: (source) => source.retained_tool_count },
    { title: 'Agents', cell: (source) => source.assigned_agent_count },
    { title: 'Last Check', cell: lastCheckOf },
    {
      title: 'Address',
      cell: ({ target, source_kind }) =>
        source_kind === 'sdk' ? 'Tool Host' : target && addressOf(target),
    },
  ])
}

export function sourceView(source: Source, secrets: StoredSecret[]): Text {
  const incompatible = source.retained_tool_count - source.compatible_tool_count
  return lines(
    fields({
      Name: paint('strong', source.source_name),
      Id: source.source_id,
      ...targetFields(source.target, secrets),
      Contract: source.contract,
      Timeout: `${source.timeout_seconds} s without progress`,
      Payloads: source.keep_payloads ? undefined : 'not retained',
      Notifications: source.muted ? 'muted' : undefined,
      Policy: policyLabel(source),
      Catalog: freshnessOf(source),
      'Failing since': source.failing_since ? localTime(source.failing_since) : undefined,
      Tools:
        incompatible > 0
          ? `${source.retained_tool_count} (${incompatible} incompatible)`
          : source.retained_tool_count,
      'Awaiting review': source.review_changes ? source.awaiting_review_count : undefined,
      Paused: source.paused_tools.map((tool) => tool.native_tool_name).join(', ') || undefined,
      Agents: source.assigned_agent_count,
      'Last Check': lastCheckOf(source),
      'Next Check': source.next_check_at ? relativeTime(source.next_check_at) : undefined,
    }),
    source.last_check && lines('', checkVerdict(source.last_check)),
  )
}
