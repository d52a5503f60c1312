import { z } from 'zod'

const evidence = z.object({
  from: z.enum(['arguments', 'name', 'description', 'annotations']),
  /** A sentence. It may quote the server or the Agent, so it is untrusted text. */
  text: z.string(),
})
export type Evidence = z.output<typeof evidence>

/** What one Call probably does. An estimate by rules, never a guarantee. */
export const effect = z.object({
  action: z.enum(['read', 'create', 'update', 'delete', 'execute', 'send', 'unknown']),
  reach: z.enum(['local', 'external', 'unknown']),
  /** Null when unknown. */
  reversible: z.boolean().nullable(),
  /** It may destroy or overwrite data. */
  destructive: z.boolean(),
  confidence: z.enum(['low', 'medium', 'high']),
  evidence: z.array(evidence),
})
export type Effect = z.output<typeof effect>
