import type { Duplex } from 'node:stream'
import { SECOND } from '../../../../shared/time.ts'

export const BEAT_MS = 5 * SECOND

/**
 * The silent beats after which each end hangs up. The engine is first, so a Call that is stuck in
 * the network cannot arrive after its client has been told to check whether it ran.
 */
export const SILENT_BEATS = { engine: 4, bridge: 6 } as const

/** A bridge whose last beat is older has been asleep for so long that the engine has hung up. */
export const LAPSE_MS = SILENT_BEATS.engine * BEAT_MS

/**
 * Over a network the other end can vanish without closing, and TCP's keep-alive does not probe while
 * anything is unacknowledged. So both ends send an empty line at each beat. Beats are counted rather
 * than timed, so that this process's own sleep or stall is not taken for the other's silence.
 */
export function keepPulse(socket: Duplex, end: keyof typeof SILENT_BEATS, beat: () => void): void {
  let silent = 0
  const timer = setInterval(() => {
    if (socket.isPaused()) silent = 0
    if (silent++ < SILENT_BEATS[end]) beat()
    else socket.destroy()
  }, BEAT_MS).unref()
  socket.on('data', () => (silent = 0)).on('close', () => clearInterval(timer))
}
