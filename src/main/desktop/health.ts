import type { AttentionItem, Status } from '../../shared/contract/system.ts'

const MAX_ITEMS = 5

const KIND: Record<AttentionItem['kind'], string> = {
  check_failing: 'Checks are failing',
  catalog_expired: 'Catalog expired',
  tool_paused: 'A Tool is paused',
  changes_to_review: 'Changes to review',
  unknown_outcomes: 'Unknown Outcomes',
  store: 'The database has a problem',
  telemetry: 'Telemetry is not exported',
  port: 'The port is not in use',
}

export interface Health {
  state: 'well' | 'attention'
  summary: string
  items: { label: string; route: string }[]
}

/** What the tray says. `status` is undefined when our own read failed. */
export function healthOf(status: Pick<Status, 'attention'> | undefined): Health {
  if (!status) return { state: 'attention', summary: 'Status is unavailable', items: [] }
  const count = status.attention.length
  if (count === 0) return { state: 'well', summary: 'Nothing needs attention', items: [] }
  return {
    state: 'attention',
    summary: count === 1 ? '1 thing needs attention' : `${count} things need attention`,
    items: status.attention.slice(0, MAX_ITEMS).map(({ kind, source_id, source_name }) => ({
      // In a menu a single & marks a shortcut key and is not shown.
      label: source_name ? `${source_name.replaceAll('&', '&&')}: ${KIND[kind]}` : KIND[kind],
      route: source_id && kind !== 'unknown_outcomes' ? `/sources/${source_id}` : '/status',
    })),
  }
}
