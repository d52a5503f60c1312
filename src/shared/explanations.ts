import type { Freshness, Incompatibility, Outcome, Reason } from './domain.ts'

/** Written once, for the window, the command line and the sentence that an Agent gets. */
export interface Explanation {
  label: string
  meaning: string
  nextStep: string
}

function explained(label: string, meaning: string, nextStep: string): Explanation {
  return { label, meaning, nextStep }
}

export const FRESHNESS: Record<Freshness, Explanation> = {
  not_observed: explained(
    'Not observed',
    'No Check has read this catalog yet.',
    'Look at the last Check for the cause. Toolwatch keeps trying while the Source is enabled.',
  ),
  active: explained(
    'Active',
    'A Check read this catalog in the last 7 minutes. That does not prove that the server is reachable now, or that a Call will succeed.',
    'Try a harmless Tool in the Playground.',
  ),
  no_tools_reported: explained(
    'No Tools reported',
    'The server answered in the last 7 minutes, with an empty list.',
    'Make sure that the credential is allowed to see Tools.',
  ),
  expired: explained(
    'Expired',
    'No Check has succeeded in the last 7 minutes, so these Tools are not offered.',
    'Look at the last Check for the cause, fix it, then check again.',
  ),
}

/** Shown beside freshness, from a failed Check until the next success. */
export const FAILING = explained(
  'Failing',
  'The latest Check failed. The Tools are offered until the catalog expires, but Calls may fail.',
  'Look at the last Check for the cause. Toolwatch keeps trying.',
)

export type Policy = 'allowing' | 'blocking' | 'disabled' | 'deleted'

export function policyOf(source: {
  deleted: boolean
  enabled: boolean
  calls_allowed: boolean
}): Policy {
  if (source.deleted) return 'deleted'
  if (!source.enabled) return 'disabled'
  return source.calls_allowed ? 'allowing' : 'blocking'
}

export const POLICY: Record<Policy, Explanation> = {
  allowing: explained(
    'Allowing calls',
    'Checks run, and assigned Agents are offered the compatible Tools.',
    'Assign the Source to the Agents that need it.',
  ),
  blocking: explained(
    'Blocking calls',
    'Checks go on, but no new Call is sent. Calls already sent finish.',
    'Allow calls when you are satisfied with the catalog.',
  ),
  disabled: explained(
    'Disabled',
    'Checks and Calls are stopped. Settings and assignments are kept.',
    'Enable the Source to start checking it again.',
  ),
  deleted: explained(
    'Deleted',
    'Its secrets are gone and Checks have stopped. Its Tools, assignments and Calls stay visible.',
    'Add a Connection of the same name to take it over, or forget it to remove its Tools.',
  ),
}

export const CHECK_FIRST = 'The Tool may have run: check its effect before retrying.'

export const OUTCOME: Record<Outcome, Explanation> = {
  succeeded: explained(
    'Succeeded',
    'The server returned a complete result and reported no error.',
    'Nothing to do.',
  ),
  failed: explained(
    'Failed',
    'The Tool reported an error, or the Call could not be delivered.',
    'Read the error and fix its cause before retrying.',
  ),
  outcome_unknown: explained(
    'Outcome unknown',
    'The server may have received the Call, but no usable answer came back.',
    CHECK_FIRST,
  ),
  blocked: explained(
    'Blocked',
    "The Source's policy or state, or a rule, stopped the Call. Nothing was sent.",
    "Look at the Source's policy and last Check, or at the rule.",
  ),
  denied: explained(
    'Denied',
    'The Agent is not allowed this Tool or this Call. Nothing was sent.',
    'Assign the Source, switch the Tool on, or change the rule, if the Agent should have it.',
  ),
  unsupported: explained(
    'Unsupported',
    "The Tool, its arguments or its result lie outside the Source's contract, or the result breaks its schema.",
    'If a result was rejected, the Tool may have run: check its effect before retrying.',
  ),
  cancelled_before_send: explained(
    'Cancelled before send',
    'The Call was cancelled before any of it left this machine.',
    'It is safe to call again.',
  ),
  other: explained(
    'Other',
    'The Call named no known Tool, or the client did not go on after the server asked for input.',
    'Look at the reason of the Call.',
  ),
  safety_blocked: explained(
    'Safety blocked',
    'The arguments held a credential. Nothing was sent, and Analytics does not count it.',
    'Find out how the Agent got the credential, and replace it.',
  ),
}

const UNSENT = 'Nothing was sent.'

export const REASON: Record<Reason, Explanation> = {
  unknown_tool: explained(
    'Unknown Tool',
    'No Tool of this name is available.',
    'List the Tools again, and use a name from that list.',
  ),
  not_assigned: explained(
    'Not assigned',
    "The Tool's Source is not assigned to this Agent.",
    'Assign the Source to the Agent in Toolwatch.',
  ),
  switched_off: explained(
    'Switched off',
    `This Tool is switched off for this Agent. ${UNSENT}`,
    'Use another Tool, or have it switched on in Toolwatch.',
  ),
  source_deleted: explained(
    'Source deleted',
    `The Tool's Source was deleted. ${UNSENT}`,
    'Use another Tool, or have the Source added again in Toolwatch.',
  ),
  tool_removed: explained(
    'Tool removed',
    `The server no longer lists this Tool. ${UNSENT}`,
    'List the Tools again, and choose one of those.',
  ),
  source_disabled: explained(
    'Source disabled',
    `The Tool's Source is disabled. ${UNSENT}`,
    'Have the Source enabled in Toolwatch, then call again.',
  ),
  calls_blocked: explained(
    'Calls blocked',
    `Calls to this Source are blocked. ${UNSENT}`,
    'Have calls allowed in Toolwatch, then call again.',
  ),
  catalog_expired: explained(
    'Catalog expired',
    `The Source's catalog has expired, and no Check could renew it. ${UNSENT}`,
    "Try again later, or look at the Source's last Check in Toolwatch.",
  ),
  awaiting_review: explained(
    'Awaiting review',
    `This Tool is new or has changed, and awaits review. ${UNSENT}`,
    'Have the change approved in Toolwatch, then call again.',
  ),
  incompatible: explained(
    'Incompatible',
    `The Tool's current definition cannot be offered to a model. ${UNSENT}`,
    "Use another Tool. Toolwatch's Catalog shows what the server must fix.",
  ),
  too_many_arguments: explained(
    'Too many arguments',
    `The arguments have more than 256 top-level properties. ${UNSENT}`,
    'Call again with fewer.',
  ),
  secret_in_arguments: explained(
    'Secret in arguments',
    `The arguments hold a Toolwatch token or another Source's credential. ${UNSENT}`,
    'Leave the credential out and call again.',
  ),
  paused: explained(
    'Paused',
    `This Tool is paused for 30 seconds after three failures in a row. ${UNSENT}`,
    'Wait 30 seconds, then call again.',
  ),
  cancelled: explained(
    'Cancelled',
    'The Call was cancelled.',
    'If it had been sent, the Tool may have run: check its effect before retrying.',
  ),
  login_required: explained(
    'Sign-in required',
    "The Source's sign-in has lapsed. The Tool did not run.",
    'Have someone sign in again in Toolwatch, then call again.',
  ),
  not_sent: explained(
    'Not sent',
    'The server could not be reached or started. The Tool did not run.',
    'It is safe to call again once the server is back.',
  ),
  interrupted: explained(
    'Interrupted',
    'Toolwatch stopped, or closed this Source, while the Call was running.',
    CHECK_FIRST,
  ),
  refused: explained(
    'Refused',
    'The server refused the request at the HTTP level.',
    "Look at the Source's address and credential in Toolwatch before calling again.",
  ),
  timeout: explained('Timed out', 'The server did not answer in time.', CHECK_FIRST),
  connection_lost: explained(
    'Connection lost',
    'The connection ended before the server answered.',
    CHECK_FIRST,
  ),
  invalid_response: explained(
    'Invalid response',
    "The server's reply was not a usable answer to this Call.",
    CHECK_FIRST,
  ),
  protocol_error: explained(
    'Protocol error',
    'The server answered with a JSON-RPC error.',
    'Read the error, and correct the Call before trying again.',
  ),
  result_too_large: explained(
    'Result too large',
    "The result exceeds a limit of the Source's contract, and was rejected.",
    CHECK_FIRST,
  ),
  unsupported_content: explained(
    'Unsupported content',
    "The result holds content outside the Source's contract, and was rejected.",
    CHECK_FIRST,
  ),
  input_required: explained(
    'Input required',
    'The server asked for further input, which the strict contract does not relay.',
    CHECK_FIRST,
  ),
  task_handle: explained(
    'Task handle',
    'The server answered with an MCP task, which the strict contract does not follow.',
    CHECK_FIRST,
  ),
  tool_error: explained(
    'Tool error',
    'The Tool ran and reported an error.',
    "Read the Tool's message, and correct the Call before trying again.",
  ),
  not_continued: explained(
    'Not continued',
    'The server asked for further input, and the client did not answer before its session ended or 10 minutes passed.',
    'The Tool did not finish. Call it again, and answer its question.',
  ),
  invalid_result: explained(
    'Invalid result',
    "The result breaks the Tool's output schema or MCP's. It was passed on unchanged, and the client may have refused it.",
    'The Tool ran: check its effect before retrying. Have the server correct its result or its schema.',
  ),
  rule: explained(
    'Denied by a rule',
    `A rule in Toolwatch denies this Call. ${UNSENT}`,
    'Do not try to get round the rule. If the Call is needed, have the rule changed in Toolwatch.',
  ),
  rate_limited: explained(
    'Rate limited',
    `A rule in Toolwatch limits how many such Calls this Agent may make in a minute. ${UNSENT}`,
    'Wait, then call again.',
  ),
  declined: explained(
    'Declined',
    `A rule in Toolwatch held this Call, and the user declined it. ${UNSENT}`,
    'Do not make the Call again unless the user asks for it.',
  ),
  not_answered: explained(
    'Not answered',
    `A rule in Toolwatch held this Call, and it got no answer. ${UNSENT}`,
    'Ask the user to answer in Toolwatch, then call again.',
  ),
}

export const INCOMPATIBILITY: Record<Incompatibility, Explanation> = {
  invalid_input_schema: explained(
    'Invalid input schema',
    'The input schema is missing, is not an object schema, or is not valid JSON Schema.',
    'Have the server publish a valid schema whose root type is "object".',
  ),
  unsupported_input_schema: explained(
    'Unsupported input schema',
    'The schema is valid, but model APIs refuse a whole request that holds it.',
    'Have the server use a plain object at the root, with simple property names.',
  ),
  reserved_argument_name: explained(
    'Reserved argument name',
    'An argument has a name that the protocol or Toolwatch keeps for itself.',
    'Have the server rename the argument.',
  ),
  header_needs_newer_revision: explained(
    'Header needs a newer revision',
    'The Tool mirrors an argument into a header, which needs MCP 2026-07-28.',
    'Have the server speak 2026-07-28, or drop x-mcp-header.',
  ),
  invalid_header_declaration: explained(
    'Invalid header declaration',
    'An x-mcp-header declaration breaks the rules of MCP 2026-07-28.',
    'Have the server correct or remove it.',
  ),
  requires_tasks: explained(
    'Requires tasks',
    'The Tool can only run as an MCP task, which the strict contract does not follow.',
    'Switch the Connection to the extended contract, or have the server allow ordinary calls.',
  ),
  duplicate_name: explained(
    'Duplicate name',
    'The server lists this name more than once, with different definitions.',
    'Have the server give each Tool its own name.',
  ),
  invalid_definition: explained(
    'Invalid definition',
    'MCP clients would reject a whole list that holds this Tool.',
    'Have the server correct the field that is pointed to.',
  ),
  over_limit: explained(
    'Over a limit',
    "The definition exceeds a limit on one Tool's size.",
    'Have the server shrink or split the Tool.',
  ),
}
