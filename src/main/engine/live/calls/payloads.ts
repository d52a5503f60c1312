import { LIMITS } from '../../../../shared/limits.ts'
import type { Masker } from '../../base/secrets/masker.ts'

export interface RetainedPayload {
  /** UTF-8 bytes once it had to be measured, which saves encoding it twice. */
  text: string | Buffer
  masked: boolean
  cut: boolean
}

const MOST_BYTES = LIMITS.retainedPayloadBytes

/** The copy of arguments or a result that is stored: masked first, then cut at a character's edge. */
export function retain(json: string, masker: Masker): RetainedPayload {
  const text = masker.maskStart(json, MOST_BYTES)
  const masked = text !== json.slice(0, MOST_BYTES)
  if (json.length * 3 <= MOST_BYTES) return { text, masked, cut: false }
  const bytes = Buffer.allocUnsafe(Math.min(MOST_BYTES, text.length * 3))
  const { read, written } = new TextEncoder().encodeInto(text, bytes)
  return {
    text: bytes.subarray(0, written),
    masked,
    cut: read < text.length || json.length > MOST_BYTES,
  }
}
