import type { AttentionItem } from '../contract/system.ts'

/** The view in which an item that needs attention is put right, for Status and the tray. */
export function attentionRoute({ kind, source_id, agent }: AttentionItem): string {
  if (agent) return `/agents/${agent.id}`
  if (kind === 'held_calls') return '/held'
  if (kind === 'team') return '/settings?show=team'
  if (kind === 'unknown_outcomes') return '/tasks?view=unknown'
  if (kind === 'telemetry') return '/settings?show=telemetry'
  if (kind === 'keychain') return '/status'
  if (kind === 'store') return '/settings?show=backup'
  return `/sources/${source_id}${kind === 'changes_to_review' ? '?tab=changes' : ''}`
}
