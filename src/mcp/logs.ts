/** From the most talkative to the least. */
export const LOG_LEVELS = 'debug info notice warning error critical alert emergency'.split(' ')

export function isLogLevel(value: unknown): value is string {
  return typeof value === 'string' && LOG_LEVELS.includes(value)
}

/** Whether somebody who asked for logs from `lowest` up wants those of `level`. */
export function isLoggedAt(lowest: string, level: unknown): boolean {
  return !isLogLevel(level) || LOG_LEVELS.indexOf(level) >= LOG_LEVELS.indexOf(lowest)
}
