import { ToolwatchError } from '../shared/errors.ts'

/** Ends the command with exit code 2. */
export function wrongUsage(message: string): never {
  throw new ToolwatchError('invalid_input', message)
}
