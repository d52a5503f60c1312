import type { Outcome, Reason } from '../../../../shared/domain.ts'

// The roll-ups keep these numbers for good, so none ever changes or is given to another code.

/** A new Outcome takes the next free number. */
export const OUTCOME_NUMBERS: Readonly<Record<Outcome, number>> = {
  succeeded: 0,
  failed: 1,
  outcome_unknown: 2,
  blocked: 3,
  denied: 4,
  unsupported: 5,
  cancelled_before_send: 6,
  other: 7,
  safety_blocked: 8,
}

/** Each Outcome has this many cells: number 0 for no reason, and one for each reason. */
export const CELLS_PER_OUTCOME = 64

/** A new reason takes the next free number, up to 63. */
export const REASON_NUMBERS: Readonly<Record<Reason, number>> = {
  unknown_tool: 1,
  not_assigned: 2,
  switched_off: 3,
  source_deleted: 4,
  tool_removed: 5,
  source_disabled: 6,
  calls_blocked: 7,
  catalog_expired: 8,
  awaiting_review: 9,
  incompatible: 10,
  too_many_arguments: 11,
  secret_in_arguments: 12,
  paused: 13,
  cancelled: 14,
  login_required: 15,
  not_sent: 16,
  interrupted: 17,
  refused: 18,
  timeout: 19,
  connection_lost: 20,
  invalid_response: 21,
  protocol_error: 22,
  result_too_large: 23,
  unsupported_content: 24,
  input_required: 25,
  task_handle: 26,
  tool_error: 27,
  not_continued: 28,
  invalid_result: 29,
  rule: 30,
  rate_limited: 31,
  declined: 32,
  not_answered: 33,
}
