import type { Refusal } from '../contract/sandbox.ts'
import { FOLDER, type GrantKind } from '../targets/sandbox.ts'

export const GRANT_WORDS: Record<GrantKind, Record<'may' | 'doing' | 'wanted', string>> = {
  read: { may: 'May read', doing: 'reading', wanted: 'Wanted to read' },
  write: { may: 'May write', doing: 'writing', wanted: 'Wanted to write' },
  host: { may: 'May reach', doing: 'reaching', wanted: 'Wanted to reach' },
}

export const SHARED_FOLDER = `${FOLDER} grants nothing while sessions share a process`

export function refusalSentence({ kind, subject }: Refusal): string {
  return `The sandbox kept it from ${GRANT_WORDS[kind].doing} ${subject}.`
}
