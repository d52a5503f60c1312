// The build writes meta-schemas.js beside this file: see scripts/setup/meta-schemas.ts.
import type { ValidateFunction } from 'ajv'

/** A validator for the value of each keyword of the dialect. */
export const draft07: Record<string, ValidateFunction>
export const draft2020: Record<string, ValidateFunction>
