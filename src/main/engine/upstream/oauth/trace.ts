import { MASK } from '../../../../shared/payload.ts'
import type { HttpStep, WireChannel, WireKind, WireListener } from '../wire.ts'

const SECRET =
  'code|code_verifier|state|assertion|password|client_assertion|device_code|\\w*(?:token|secret)'
const IN_FORM = new RegExp(`((?:^|[?&])(?:${SECRET})=)([^&#\\s]+)`, 'gi')
const IN_JSON = new RegExp(`("(?:${SECRET})"\\s*:\\s*")([^"\\\\]*(?:\\\\.[^"\\\\]*)*)`, 'gi')

export type Trace = (kind: WireKind, text: string, http?: HttpStep) => void

/** Tells of one OAuth flow. Its secrets are known by their names, and are never handed over in a message. */
export function traceOf(onWire: WireListener | undefined): Trace {
  const channel: WireChannel = { carries: 'oauth' }
  return (kind, text, http) => {
    const context = {
      channel,
      requestId: undefined,
      method: undefined,
      callId: undefined,
      isError: false,
      http,
    }
    function hide(_: string, name: string, value: string): string {
      // An error may quote the value under no name.
      onWire?.('secret', value, context)
      return name + MASK
    }
    onWire?.(kind, text.replace(IN_FORM, hide).replace(IN_JSON, hide), context)
  }
}
