import type { ChildProcess } from 'node:child_process'
import type { Signal } from '../base/events.ts'
import { Fault } from './fault.ts'

export interface Started {
  child: ChildProcess
  /** What the sandbox knows, when `child` is its supervisor. */
  confined?: {
    /** Whether the whole tree ends with it. */
    holdsTree: boolean
    /** A sentence for each thing that it refuses. */
    notes: Signal<string>
    /** The latest of those, to follow a sentence. */
    evidence: () => string
    /** What to say once the child has exited, given how it did. */
    ending: (message: string) => { message: string; nextStep: string }
    /** Removes its temporary folder. */
    tidy: () => Promise<void>
  }
}

export function spawnFault(message: string, nextStep: string): Fault {
  return new Fault('connection_lost', { stage: 'spawn', message, next_step: nextStep })
}

export function startFault(command: string, error: Partial<NodeJS.ErrnoException>): Fault {
  if (error.code === 'ENOENT') {
    return spawnFault(
      `The command "${command}" was not found.`,
      /\s/.test(command)
        ? 'Give only the program as the command, and the rest as its arguments.'
        : 'Install it, or give its full path.',
    )
  }
  if (error.code === 'EACCES') {
    return spawnFault(
      `The command "${command}" is not an executable file.`,
      'Make it executable, or give its interpreter as the command and the file as an argument.',
    )
  }
  return spawnFault(
    `The command "${command}" could not be started (${error.code ?? error.name}).`,
    'Check the command, its arguments and its variables.',
  )
}
