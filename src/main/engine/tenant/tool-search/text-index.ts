import Database from 'better-sqlite3'
import { isJsonObject } from '../../../../mcp/json.ts'
import { mapInSlices } from '../../base/pacing.ts'
import { readDefinition } from '../compatibility/definition.ts'
import { propertiesOf } from '../compatibility/schema/walk.ts'
import { separated, spacedOut, synonymsOf, wordsOf } from './words.ts'

interface IndexedTool {
  sourceName: string
  nativeName: string
  json: string
}

export interface TextIndex {
  add(id: number, tool: IndexedTool): void
  remove(id: number): void
  /** How well each Tool that matches at all does so. */
  scores(request: string): Promise<Map<number, number>>
}

/** Each field is a table of its own, so that a long description does not dilute a match of the name. */
const WEIGHTS = { name: 1, summary: 0.5, whole: 1 }
type Field = keyof typeof WEIGHTS
const FIELDS: Field[] = ['name', 'summary', 'whole']

const SYNONYM_WEIGHT = 0.5
const SUMMARY_LENGTH = 160
const MOST_CHARACTERS = 8192

function textOf(value: unknown): string {
  return typeof value === 'string' ? value : ''
}

function fieldsOf({ sourceName, nativeName, json }: IndexedTool): Record<Field, string> {
  const { title, description, inputSchema } = readDefinition(json)
  const name = `${sourceName} ${spacedOut(nativeName)}`
  const about = `${textOf(title)} ${textOf(description)}`
  const parameters = Object.entries(isJsonObject(inputSchema) ? propertiesOf(inputSchema) : {}).map(
    ([key, schema]) =>
      `${spacedOut(key)} ${isJsonObject(schema) ? textOf(schema.description) : ''}`,
  )
  const whole = `${name} ${about} ${parameters.join(' ')}`.slice(0, MOST_CHARACTERS)
  return { name, summary: about.slice(0, SUMMARY_LENGTH), whole }
}

/** In memory and apart from the store: it is made again from the catalogs at no loss. */
export function createTextIndex(): TextIndex {
  const db = new Database(':memory:')
  const tables = FIELDS.map((field) => {
    db.exec(`CREATE VIRTUAL TABLE ${field} USING fts5(
      text, content = '', contentless_delete = 1, tokenize = 'porter unicode61')`)
    return {
      field,
      insert: db.prepare(`INSERT INTO ${field} (rowid, text) VALUES (?, ?)`),
      remove: db.prepare(`DELETE FROM ${field} WHERE rowid = ?`),
      match: db.prepare<[string], [number, number]>(`SELECT rowid, -rank FROM ${field}(?)`).raw(),
    }
  })
  // Never committed: FTS5 would write a segment for each Tool.
  db.exec('BEGIN')

  function wordScores(word: string): Map<number, number> {
    const scores = new Map<number, number>()
    for (const { field, match } of tables) {
      for (const [id, score] of match.all(`"${word}"`)) {
        scores.set(id, (scores.get(id) ?? 0) + WEIGHTS[field] * score)
      }
    }
    return scores
  }

  return {
    add(id, tool) {
      const fields = fieldsOf(tool)
      for (const { field, insert } of tables) insert.run(BigInt(id), separated(fields[field]))
    },
    remove(id) {
      for (const { remove } of tables) remove.run(BigInt(id))
    },
    async scores(request) {
      const totals = new Map<number, number>()
      for (const word of wordsOf(request)) {
        // A word counts once, by itself or by its best synonym.
        const best = new Map<number, number>()
        await mapInSlices([word, ...synonymsOf(word)], (each) => {
          const weight = each === word ? 1 : SYNONYM_WEIGHT
          for (const [id, score] of wordScores(each)) {
            best.set(id, Math.max(best.get(id) ?? 0, weight * score))
          }
        })
        for (const [id, score] of best) totals.set(id, (totals.get(id) ?? 0) + score)
      }
      return totals
    },
  }
}
