import { shortened } from '../../../../../shared/text.ts'

/** A server's value inside one of our sentences: short, and with control characters escaped. */
export function quoted(value: unknown): string {
  return typeof value === 'string'
    ? JSON.stringify(shortened(value, 80))
    : shortened(JSON.stringify(value ?? null), 80)
}
