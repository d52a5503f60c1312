import type { Command } from '../command.ts'
import { type TargetFlags, withDirectTarget } from '../target/options.ts'
import { repeated } from '../values.ts'

export interface TryingFlags extends TargetFlags {
  source?: string
  agent?: string
  args?: string
  answer?: string[]
  out?: string
  logs?: true
}

/** Lets a command name a saved Source or a TARGET. Its action gets words as with `withTarget`. */
export function withServer(command: Command, source = 'use this saved Source'): Command {
  withDirectTarget(command.option('--source <source>', source)).option(
    '--logs',
    'show the server’s logs and a command’s stderr as they come',
  )
  return command.usage(command.usage().replace('(', '(--source <source> | '))
}

export function withAnswers(command: Command): Command {
  return command.option(
    '--answer <json>',
    'the protocol’s result for the server’s next question (repeatable)',
    repeated,
  )
}
