import type { Client, ClientFault, ClientServer, ImportResult } from '../contract/clients.ts'
import type { Output } from '../contract/index.ts'
import type { Settings } from '../contract/system.ts'
import { counted } from '../text.ts'

const SETTING_LABELS = new Map(
  Object.entries({
    port: 'Port',
    call_retention_days: 'Days to keep Calls',
    payload_limit_mib: 'MiB of payloads to keep',
    notifications: 'Notifications',
    telemetry_url: 'Telemetry',
  } satisfies Record<keyof Settings, string>),
)

export function settingChange({ name, from, to }: ImportResult['settings'][number]): string {
  const shown = (value: typeof from): string => String(value === true ? 'on' : value || 'off')
  return `${SETTING_LABELS.get(name) ?? name}: ${shown(from)} → ${shown(to)}`
}

export function importedSentence(connections: ImportResult['connections']): string {
  const saved = connections.filter(({ imported }) => imported)
  const updated = saved.filter(({ status }) => status === 'update').length
  const added = `Imported ${counted(saved.length - updated, 'Connection')}`
  if (updated === 0) return added
  return updated === saved.length
    ? `Updated ${counted(updated, 'Connection')}`
    : `${added}, and updated ${updated}`
}

/** What `connect` does with one of a client's servers. */
export function fateOf({ taken_out, stays_because, assigned }: ClientServer): string {
  if (taken_out && stays_because !== null)
    return `Stays out of the client until Undo. ${stays_because}`
  if (taken_out) return 'Taken out of the client, which now reaches it through the gateway.'
  if (stays_because === null)
    return 'Works through the gateway, and can be taken out of the client.'
  return `Stays in the client${assigned ? ', and is also assigned' : ''}. ${stays_because}`
}

export function canBeTakenOut({ taken_out, stays_because }: ClientServer): boolean {
  return stays_because === null && !taken_out
}

export function unassignedSentence(names: string[]): string {
  return `Its Agent loses ${names.join(', ')}, which the client has since disabled, removed or changed.`
}

/** `fixFirst`: what the user has to do where setting the client up again is not enough. */
export const CLIENT_FAULTS: Record<ClientFault['code'], { label: string; fixFirst?: string }> = {
  unreadable: { label: 'Its config cannot be read', fixFirst: 'Put the file right.' },
  entry_removed: { label: 'Its entry was removed' },
  entry_edited: { label: 'Its entry was edited' },
  entry_disabled: { label: 'Its entry is switched off', fixFirst: 'Switch it on in the client.' },
  agent_removed: { label: 'Its Agent was removed' },
  token_replaced: { label: 'Its token was replaced' },
  port_changed: { label: 'The port has changed' },
  moved: { label: 'Toolwatch has moved' },
}

export function clientStateLabel({
  fault,
  last_request_at,
}: NonNullable<Client['set_up']>): string {
  if (fault) return CLIENT_FAULTS[fault.code].label
  return last_request_at === null ? 'Waiting for its first request' : 'Connected'
}

/** What an undo did. It claims no more: `problems` says what it could not do. */
export function undoSentences({
  client_name,
  restored,
  kept_agent,
}: Output<'clients.undo'>): string[] {
  return [
    `${client_name} is disconnected, and its token is revoked.`,
    restored.length > 0 && `Put back: ${restored.join(', ')}.`,
    kept_agent !== null &&
      `The Agent "${kept_agent}" stays with your settings, without the Sources that connecting gave it.`,
  ].filter((sentence) => sentence !== false)
}
