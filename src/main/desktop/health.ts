import type { HeldSummary } from '../../shared/contract/held.ts'
import type { AttentionItem, Status } from '../../shared/contract/system.ts'
import { attentionRoute } from '../../shared/words/attention.ts'
import { effectLabel } from '../../shared/words/effects.ts'
import { asksToCall, heldCount, heldRoute, oneLine } from '../../shared/words/held-summary.ts'

const MAX_ITEMS = 5

const KIND: Record<AttentionItem['kind'], string> = {
  check_failing: 'Checks are failing',
  catalog_expired: 'Catalog expired',
  tool_paused: 'A Tool is paused',
  changes_to_review: 'Changes to review',
  unknown_outcomes: 'Unknown Outcomes',
  names_changed: 'A model name changed',
  held_calls: 'Calls are held',
  team: 'The team port is closed',
  store: 'The database has a problem',
  keychain: 'The keychain is locked',
  telemetry: 'Telemetry is not exported',
}

export interface Health {
  state: 'well' | 'attention'
  summary: string
  items: { label: string; route: string }[]
}

type Item = Health['items'][number]

function heldItem(call: HeldSummary): Item {
  const folder = call.folder === null ? '' : ` in ${oneLine(call.folder, 40)}`
  const what = `${effectLabel(call.effect)}, ${oneLine(call.arguments_preview, 40)}`
  return { label: `${asksToCall(call)}${folder}: ${what}`, route: heldRoute(call.id) }
}

function attentionItem(item: AttentionItem): Item {
  return {
    label: [item.agent?.name ?? item.source_name, KIND[item.kind]].filter(Boolean).join(': '),
    // What is wrong with the database is spelled out only on Status.
    route: item.kind === 'store' ? '/status' : attentionRoute(item),
  }
}

/** What the tray says. `status` is undefined when our own read failed. */
export function healthOf(
  status: Pick<Status, 'attention'> | undefined,
  held: readonly HeldSummary[] = [],
): Health {
  if (!status) return { state: 'attention', summary: 'Status is unavailable', items: [] }
  const others = status.attention.filter(({ kind }) => kind !== 'held_calls')
  const count = others.length
  if (count + held.length === 0)
    return { state: 'well', summary: 'Nothing needs attention', items: [] }
  const summary = [
    held.length > 0 && heldCount(held.length),
    count > 0 && (count === 1 ? '1 thing needs attention' : `${count} things need attention`),
  ]
  const items = [
    ...held.slice(0, MAX_ITEMS).map(heldItem),
    ...others.slice(0, MAX_ITEMS).map(attentionItem),
  ]
  return {
    state: 'attention',
    summary: summary.filter(Boolean).join(', '),
    // In a menu a single & marks a shortcut key and is not shown.
    items: items.map(({ label, route }) => ({ label: label.replaceAll('&', '&&'), route })),
  }
}
