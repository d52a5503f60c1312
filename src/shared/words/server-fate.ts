import type { ClientServer } from '../contract/clients.ts'

/** What `connect` does with one of a client's servers, for the app and the command line. */
export function fateOf({ taken_out, stays_because, assigned }: ClientServer): string {
  if (taken_out) return 'Taken out of the client, which now reaches it through the gateway.'
  if (stays_because === null)
    return 'Works through the gateway, and can be taken out of the client.'
  return `Stays in the client${assigned ? ', and is also assigned' : ''}. ${stays_because}`
}

export function canBeTakenOut({ taken_out, stays_because }: ClientServer): boolean {
  return stays_because === null && !taken_out
}
