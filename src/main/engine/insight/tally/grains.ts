/**
 * Calls are counted three times over, so that a question reads only as much detail as it needs:
 * by Agent, by Agent and Source, and by subject (Agent, Source and both names of the Tool).
 */
export const GRAIN = { agent: 0, source: 1, subject: 2 } as const
export type Grain = (typeof GRAIN)[keyof typeof GRAIN]
