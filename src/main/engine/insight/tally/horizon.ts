import type { Database } from 'better-sqlite3'
import type { Instant } from '../../../../shared/domain.ts'

/** Every Call that started at or after this is still retained. */
export function horizonOf(db: Database): Instant {
  return db.prepare<[], Instant>('SELECT horizon FROM retention').pluck().get() ?? 0
}
