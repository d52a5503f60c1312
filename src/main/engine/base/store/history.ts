import type { Database } from 'better-sqlite3'
import type { DefinitionType } from '../../../../shared/catalog-items.ts'
import type { Instant } from '../../../../shared/domain.ts'

export interface RuleRow {
  id: string
  agent_id: string | null
  source_id: string | null
  clauses_json: string
  since: Instant
}

/** The tables whose rows hold from `since` until `until`, with their other columns. */
interface Rows {
  assignments: { agent_id: string; source_id: string }
  switched_off: { agent_id: string; source_id: string; native_name: string }
  approvals: { source_id: string; type: DefinitionType; native_name: string; definition_id: number }
  offers: { agent_id: string; model_name: string; source_id: string; native_name: string }
  rules: RuleRow
}

function matching(columns: object): string {
  return ['TRUE', ...Object.keys(columns).map((column) => `${column} = @${column}`)].join(' AND ')
}

/** Facts that start and stop holding. Nothing is overwritten, so any past moment can be read. */
export class History<Table extends keyof Rows> {
  readonly #db: Database
  readonly #table: Table

  constructor(db: Database, table: Table) {
    this.#db = db
    this.#table = table
  }

  /** The rows that hold now, or that held at `at`. */
  rows(match: Partial<Rows[Table]>, at?: Instant): Rows[Table][] {
    const holds =
      at === undefined ? 'until IS NULL' : 'since <= @at AND (until IS NULL OR until > @at)'
    return this.#db
      .prepare<object, Rows[Table]>(
        `SELECT * FROM ${this.#table} WHERE ${matching(match)} AND ${holds}`,
      )
      .all({ ...match, at })
  }

  begin(rows: readonly Rows[Table][], at: Instant): void {
    const columns = Object.keys({ ...rows[0], since: at })
    const insert = this.#db.prepare(
      `INSERT INTO ${this.#table} (${columns.join()}) VALUES (${columns.map((name) => `@${name}`).join()})`,
    )
    for (const row of rows) insert.run({ ...row, since: at })
  }

  /** Every match must name the same columns. */
  end(matches: readonly Partial<Rows[Table]>[], at: Instant): void {
    const update = this.#db.prepare(
      `UPDATE ${this.#table} SET until = @at WHERE ${matching(matches[0] ?? {})} AND until IS NULL`,
    )
    for (const match of matches) update.run({ ...match, at })
  }
}
