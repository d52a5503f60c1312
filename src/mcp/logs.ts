/** From the most talkative to the least. */
const LEVELS = 'debug info notice warning error critical alert emergency'.split(' ')

export function isLogLevel(value: unknown): value is string {
  return typeof value === 'string' && LEVELS.includes(value)
}

/** Whether somebody who asked for logs from `lowest` up wants those of `level`. */
export function isLoggedAt(lowest: string, level: unknown): boolean {
  return !isLogLevel(level) || LEVELS.indexOf(level) >= LEVELS.indexOf(lowest)
}
