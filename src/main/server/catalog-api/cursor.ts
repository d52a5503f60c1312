import { createHmac, timingSafeEqual } from 'node:crypto'
import type { Instant } from '../../../shared/domain.ts'
import { ApiProblem } from './problem.ts'

/** An item's place in its list's order. */
export type SortKey = readonly string[]

interface Position {
  /** The last item of the page before. */
  after: SortKey
  /** When the first page was read. */
  startedAt: Instant
}

/** Writes and reads the cursors of one traversal: a Tenant, a route, an order and filters. */
export interface Cursors {
  write(position: Position): string
  read(cursor: string): Position
}

export function cursorsFor(key: Uint8Array, traversal: unknown): Cursors {
  function sealed(content: string): string {
    const seal = createHmac('sha256', key).update(JSON.stringify(['cursor', traversal, content]))
    return `${content}.${seal.digest('base64url')}`
  }

  return {
    write: (position) => sealed(Buffer.from(JSON.stringify(position)).toString('base64url')),
    read(cursor) {
      const [content = ''] = cursor.split('.', 1)
      const [given, expected] = [Buffer.from(cursor), Buffer.from(sealed(content))]
      if (given.length === expected.length && timingSafeEqual(given, expected)) {
        return JSON.parse(Buffer.from(content, 'base64url').toString()) as Position
      }
      throw new ApiProblem(
        400,
        'This cursor is not one of this list. Send next_cursor unchanged, with the same order and filters, or start again without it.',
      )
    },
  }
}
