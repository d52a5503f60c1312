/** What a record is of: a Tool Call, or the read of a prompt or of a resource. */
export const CALL_KINDS = ['tool', 'prompt', 'resource'] as const
export type CallKind = (typeof CALL_KINDS)[number]

/** Reads are listed among the Calls of their Task, and are in no figure of Analytics. */
export type ReadKind = Exclude<CallKind, 'tool'>
