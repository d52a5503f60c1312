/** For every wait. vitest's own limit of a second would fail a right result on a busy machine. */
export const PATIENCE = { timeout: 20_000, interval: 20 }
