/** What Analytics can be broken down by. Apart from the contract, which would load zod. */
export const BREAKDOWNS = ['source', 'tool', 'name', 'agent', 'reason'] as const
export type Breakdown = (typeof BREAKDOWNS)[number]
