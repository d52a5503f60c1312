import { z } from 'zod'
import { LIMITS } from '../limits.ts'
import { characterCount } from '../text.ts'

export interface Operation<Input extends z.ZodType, Output extends z.ZodType> {
  input: Input
  output: Output
}

export function operation<Input extends z.ZodType, Output extends z.ZodType>(
  input: Input,
  output: Output,
): Operation<Input, Output> {
  return { input, output }
}

export const nothing = z.object({})

/** An RFC 3339 time in a result. */
export const time = z.iso.datetime()

/** An RFC 3339 time in a request; the handler receives an Instant. */
export const instant = z.iso.datetime({ offset: true }).transform((text) => Date.parse(text))

/** A Source or an Agent, by name or id. */
export const reference = z.string().min(1)

export const displayName = z
  .string()
  .trim()
  .refine((name) => name !== '', 'A name cannot be empty')
  .refine(
    (name) => characterCount(name) <= LIMITS.nameCharacters,
    `A name can have at most ${LIMITS.nameCharacters} characters`,
  )
  .refine((name) => !/[\p{Cc}\p{Cs}]/u.test(name), 'A name cannot hold control characters')
