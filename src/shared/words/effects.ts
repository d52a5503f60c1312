import type { Effect } from '../contract/effect.ts'

export const EFFECT: Record<Effect['action'], string> = {
  read: 'Read',
  create: 'Create',
  update: 'Update',
  delete: 'Delete',
  execute: 'Execute',
  send: 'Send',
  unknown: 'Unknown',
}

/** "Read", "Delete" or "Update, destructive". */
export function effectLabel({ action, destructive }: Effect): string {
  return destructive && action !== 'delete' ? `${EFFECT[action]}, destructive` : EFFECT[action]
}
