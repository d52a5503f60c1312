/** Bits of `payloads.flags`. In `rounds.flags`, they are about the question and the answer. */
export const PAYLOAD_FLAGS = {
  argumentsMasked: 1,
  argumentsCut: 2,
  resultMasked: 4,
  resultCut: 8,
} as const
