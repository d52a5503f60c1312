import type { AttentionItem, Status } from '../../shared/contract/system.ts'
import { attentionRoute } from '../../shared/words/attention.ts'

const MAX_ITEMS = 5

const KIND: Record<AttentionItem['kind'], string> = {
  check_failing: 'Checks are failing',
  catalog_expired: 'Catalog expired',
  tool_paused: 'A Tool is paused',
  changes_to_review: 'Changes to review',
  unknown_outcomes: 'Unknown Outcomes',
  names_changed: 'A model name changed',
  store: 'The database has a problem',
  keychain: 'The keychain is locked',
  telemetry: 'Telemetry is not exported',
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
    items: status.attention.slice(0, MAX_ITEMS).map((item) => ({
      // In a menu a single & marks a shortcut key and is not shown.
      label: [(item.agent?.name ?? item.source_name)?.replaceAll('&', '&&'), KIND[item.kind]]
        .filter(Boolean)
        .join(': '),
      // What is wrong with the database is spelled out only on Status.
      route: item.kind === 'store' ? '/status' : attentionRoute(item),
    })),
  }
}
