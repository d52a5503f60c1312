import { sentenceFor } from '../../../engine/live/calls/answer.ts'
import { withoutStderr } from '../../../engine/upstream/stdio/stderr.ts'
import type { ClientRequest } from './client-request.ts'

/** A command's stderr is the admin's log, and that of a shared one tells of other Agents' Calls. */
export function causeFor({ conversation }: ClientRequest, cause: string): string {
  return conversation.remote ? withoutStderr(cause) : cause
}

/** What this client is told of a request that brought no result of the server's own. */
export function sentenceTo(
  request: ClientRequest,
  { outcome, reason, error }: Parameters<typeof sentenceFor>[0],
): string {
  return sentenceFor({ outcome, reason, error: error && causeFor(request, error) })
}
