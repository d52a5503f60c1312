import { diag, DiagLogLevel } from '@opentelemetry/api'
import { z } from 'zod'
import { counted } from '../../../../shared/text.ts'

const LONGEST_REASON = 200

/** OTLP's JSON may write a 64-bit count as a string. */
const count = z.coerce.number().catch(0)
const partialSuccess = z.object({
  rejectedSpans: count,
  rejectedDataPoints: count,
  errorMessage: z.string().catch(''),
})

let rejection: string | undefined

/** Undefined when the collector took everything, and only has a remark. */
function rejectionIn(json: string): string | undefined {
  const { data } = partialSuccess.safeParse(JSON.parse(json))
  if (!data?.rejectedSpans && !data?.rejectedDataPoints) return undefined
  const what = data.rejectedSpans
    ? counted(data.rejectedSpans, 'span')
    : counted(data.rejectedDataPoints, 'data point')
  const reason = data.errorMessage.slice(0, LONGEST_REASON)
  return `it rejected ${what}${reason && ` (${reason})`}`
}

function warn(message: string, json: unknown): void {
  if (message.startsWith('Received Partial Success')) rejection = rejectionIn(String(json))
}

// A collector can answer 200 and still reject the data. The SDK calls that a success, and tells
// only its own log, in the same turn and just before it ends the export.
const ignore = (): void => {}
diag.setLogger(
  { warn, error: ignore, info: ignore, debug: ignore, verbose: ignore },
  DiagLogLevel.WARN,
)

/** What the collector rejected of the export that is ending now. */
export function takeRejection(): string | undefined {
  const taken = rejection
  rejection = undefined
  return taken
}
