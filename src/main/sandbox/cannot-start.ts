import type { NotStarted } from '../engine/upstream/sandbox/messages.ts'

export class CannotStart extends Error implements NotStarted {
  readonly nextStep: string

  constructor(message: string, nextStep: string) {
    super(message)
    this.nextStep = nextStep
  }
}
