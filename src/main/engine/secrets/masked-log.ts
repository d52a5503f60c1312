import { inspect } from 'node:util'
import type { Log } from '../core.ts'
import type { Masker } from './masker.ts'

/** An unexpected error may quote anything, in its message, its cause or a property. */
export function maskedLog(log: Log, masker: Masker): Log {
  const at =
    (level: keyof Log): Log[keyof Log] =>
    (details, message) => {
      const json = JSON.stringify(details, (_, value: unknown) =>
        value instanceof Error ? inspect(value, { maxStringLength: null }) : value,
      )
      log[level](JSON.parse(masker.maskJson(json)) as object, message)
    }
  return { info: at('info'), warn: at('warn'), error: at('error') }
}
