import { inspect } from 'node:util'

export type Log = Record<'info' | 'warn' | 'error', (details: object, message: string) => void>

export const SILENT_LOG: Log = { info() {}, warn() {}, error() {} }

/** An unexpected error may quote anything, in its message, its cause or a property. */
export function maskedLog(log: Log, maskJson: (json: string) => string): Log {
  const at =
    (level: keyof Log): Log[keyof Log] =>
    (details, message) => {
      const json = JSON.stringify(details, (_, value: unknown) =>
        value instanceof Error ? inspect(value, { maxStringLength: null }) : value,
      )
      log[level](JSON.parse(maskJson(json)) as object, message)
    }
  return { info: at('info'), warn: at('warn'), error: at('error') }
}
