import type { AttentionItem } from '../contract/system.ts'

/** The view in which an item that needs attention is put right, for Status and the tray. */
export function attentionRoute({ kind, source_id }: AttentionItem): string {
  if (kind === 'unknown_outcomes') return '/tasks?view=unknown'
  if (source_id === null) return '/settings'
  return `/sources/${source_id}${kind === 'changes_to_review' ? '?tab=changes' : ''}`
}
