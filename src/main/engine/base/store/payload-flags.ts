/** Bits of `payloads.flags`. */
export const PAYLOAD_FLAGS = {
  argumentsMasked: 1,
  argumentsCut: 2,
  resultMasked: 4,
  resultCut: 8,
} as const
