import type { Database } from 'better-sqlite3'
import type { Clock } from './clock.ts'

export interface Core {
  db: Database
  clock: Clock
}
