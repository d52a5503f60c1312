import type { Socket } from 'node:net'
import type { BridgeHello } from '../../main/server/gateway/bridge/wire.ts'

export type Attempt =
  | { kind: 'open'; socket: Socket; hello: BridgeHello }
  | { kind: 'refused'; status: number }
  /** `sentence` is for a request that has waited too long. */
  | { kind: 'later'; sentence?: string }
  /** There is reason to try again at once. */
  | { kind: 'now' }

/** How a bridge gets to its engine: that of its data folder, or a team's. */
export interface Way {
  /** The rest between attempts while a request waits, and the longest one while none does. */
  readonly pollMs: number
  readonly idlePollMs: number
  /** Throws if waiting would not help the requests that wait now. */
  attempt(key: string, isNeeded: () => boolean): Promise<Attempt>
  /** An engine was there just now, so one is likely to be back soon. */
  noteEngine(): void
  refusal(status: number): string
}
