import type {
  Client,
  ClientFault,
  ClientServer,
  ImportResult,
  StaleRule,
} from '../contract/clients.ts'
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
export function fateOf({ stays_because, assigned }: ClientServer, combined: boolean): string {
  if (stays_because !== null) return 'Stays as it is'
  if (!assigned) return 'Not assigned'
  return combined ? 'Moves into the one entry' : 'Through the gateway'
}

export const STALE_RULES: Record<StaleRule['effect'], string> = {
  deny: 'These deny rules stop matching, so the Tools that they name are switched off in Toolwatch',
  ask: 'These rules that ask first stop matching. Write them again with the new names',
  allow: 'These allow rules stop matching. Write them again with the new names',
}

export function unassignedSentence(names: string[]): string {
  return `Its Agent loses ${names.join(', ')}, which the client will no longer get through the gateway.`
}

/** `fixFirst`: what the user has to do where setting the client up again is not enough. */
export const CLIENT_FAULTS: Record<ClientFault['code'], { label: string; fixFirst?: string }> = {
  unreadable: { label: 'Its config cannot be read', fixFirst: 'Put the file right.' },
  entry_removed: { label: 'Its entry was removed' },
  entry_edited: { label: 'An entry was edited' },
  entry_disabled: { label: 'Its entry is switched off', fixFirst: 'Switch it on in the client.' },
  agent_removed: { label: 'Its Agent was removed' },
  token_replaced: { label: 'Its token was replaced' },
  port_changed: { label: 'The port has changed' },
  moved: { label: 'Toolwatch has moved' },
  source_deleted: {
    label: 'A Connection was deleted',
    fixFirst: 'Remove that entry from the client, or undo to put its original back.',
  },
  source_missing: { label: 'A Source is missing' },
  source_unlisted: { label: 'A Source has no entry' },
  no_servers: { label: 'None of its servers is connected' },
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
