import { quoted } from '../../../tenant/compatibility/schema/validate.ts'
import { someOf } from './values.ts'

/** A limit that the narrower of two schemas has, and the wider has not. */
export interface Limit {
  kind: 'bound' | 'pattern' | 'keyword'
  keyword: string
  value: unknown
}

/**
 * The ends of sentences about what a wider schema allows and a narrower one does not. An input
 * breaks by going from the wider to the narrower, and an output by going the other way.
 */
export interface Wording {
  whole: string
  member: string
  tooIntricate: string
  values(values: unknown[]): string
  types(types: string, narrower: string): string
  limit(limit: Limit): string
  required(isDeclared: boolean): string
  /** For a member that only the wider declares. Absent when that breaks nothing. */
  refused?: string
}

export const INPUT: Wording = {
  whole: 'The input',
  member: 'Argument',
  tooIntricate: 'The input schema is too intricate to compare, so its change counts as breaking.',
  values: (values) => `no longer accepts ${someOf(values)}`,
  types: (types, narrower) => `no longer accepts any ${types}; it takes ${narrower}`,
  limit: ({ kind, keyword, value }) =>
    ({
      bound: `has a tighter limit: ${keyword} ${quoted(value)}`,
      pattern: `must now match ${quoted(value)}`,
      keyword: `has a new or changed "${keyword}"`,
    })[kind],
  required: (isDeclared) => (isDeclared ? 'is now required' : 'is new and required'),
  refused: 'was removed, and is now refused',
}

/** A new member breaks nothing, though generators close every object. */
export const OUTPUT: Wording = {
  whole: 'The output',
  member: 'Output member',
  tooIntricate: 'The output schema is too intricate to compare, so its change counts as breaking.',
  values: (values) => `may now be ${someOf(values)}`,
  types: (types, narrower) => `may now be any ${types}; it was ${narrower}`,
  limit: ({ keyword, value }) => `no longer promises ${keyword} ${quoted(value)}`,
  required: (isDeclared) => (isDeclared ? 'may now be missing' : 'was required, and is gone'),
}
