/** Milliseconds since the Unix epoch. */
export type Instant = number

export const SOURCE_KINDS = ['mcp', 'sdk'] as const
export type SourceKind = (typeof SOURCE_KINDS)[number]

export const FRESHNESS_STATES = ['not_observed', 'active', 'no_tools_reported', 'expired'] as const
export type Freshness = (typeof FRESHNESS_STATES)[number]

export const CONTRACT_NAMES = ['strict', 'extended'] as const
export type ContractName = (typeof CONTRACT_NAMES)[number]

export const FAILURE_STAGES = [
  'dns',
  'connect',
  'tls',
  'spawn',
  'auth',
  'http',
  'protocol',
  'pagination',
  'limit',
  'timeout',
] as const

export const INCOMPATIBILITIES = [
  'invalid_input_schema',
  'unsupported_input_schema',
  'reserved_argument_name',
  'header_needs_newer_revision',
  'invalid_header_declaration',
  'requires_tasks',
  'duplicate_name',
  'invalid_definition',
  'over_limit',
] as const
export type Incompatibility = (typeof INCOMPATIBILITIES)[number]

/** The eight Outcomes that Analytics counts. */
export const COUNTED_OUTCOMES = [
  'succeeded',
  'failed',
  'outcome_unknown',
  'blocked',
  'denied',
  'unsupported',
  'cancelled_before_send',
  'other',
] as const
export type CountedOutcome = (typeof COUNTED_OUTCOMES)[number]

export const OUTCOMES = [...COUNTED_OUTCOMES, 'safety_blocked'] as const
export type Outcome = (typeof OUTCOMES)[number]

/** What a list of Calls can be filtered by besides one Outcome. A running Call's Outcome is null. */
export const OUTCOME_SETS = {
  running: [null],
  confirmed: ['succeeded', 'failed'],
  stopped: ['blocked', 'denied', 'unsupported', 'cancelled_before_send', 'other', 'safety_blocked'],
  counted: COUNTED_OUTCOMES,
} as const

export const OUTCOME_FILTERS = [...OUTCOMES, 'running', 'confirmed', 'stopped', 'counted'] as const
export type OutcomeFilter = (typeof OUTCOME_FILTERS)[number]

export const REASONS = [
  'unknown_tool',
  'not_assigned',
  'switched_off',
  'source_deleted',
  'tool_removed',
  'source_disabled',
  'calls_blocked',
  'catalog_expired',
  'awaiting_review',
  'incompatible',
  'too_many_arguments',
  'secret_in_arguments',
  'paused',
  'cancelled',
  'login_required',
  'not_sent',
  'interrupted',
  'refused',
  'timeout',
  'connection_lost',
  'invalid_response',
  'protocol_error',
  'result_too_large',
  'unsupported_content',
  'input_required',
  'task_handle',
  'tool_error',
  'not_continued',
  'invalid_result',
  'rule',
  'rate_limited',
  'declined',
  'not_answered',
] as const
export type Reason = (typeof REASONS)[number]

/** The built-in Agent that Calls from the Playground and `toolwatch call` are recorded under. */
export const PLAYGROUND = { id: 'playground', name: 'Playground' } as const

/** Past retention, the names that meant no Tool are all counted under this one. */
export const MADE_UP_NAMES = '(made-up names)'

/** What Analytics can be broken down by. Apart from the contract, which would load zod. */
export const BREAKDOWNS = ['source', 'tool', 'name', 'agent', 'reason'] as const
export type Breakdown = (typeof BREAKDOWNS)[number]
