import type { Refusal } from '../../../../shared/contract/sandbox.ts'
import type { Sandbox } from '../../../../shared/contract/target.ts'
import type { Environment } from '../types.ts'

/** All that the sandbox's supervisor, src/main/sandbox, is told. It is its first message. */
export interface Order {
  command: string
  args: string[]
  cwd: string
  /** What any command inherits, and then the target's own variables. */
  inherited: Environment
  env: Record<string, string>
  grants: Sandbox
  /** What `${folder}` stands for. Absent, it grants nothing. */
  folder?: string
  /** Absent: the one that the supervisor's own variables name. */
  dataFolder?: string
  /** Absent: one that ends with the process. */
  scratch?: string
}

export interface NotStarted {
  message: string
  nextStep: string
}

export type Report =
  | { refused: Refusal }
  | { notStarted: NotStarted }
  | { noProgram: 'ENOENT' | 'EACCES' }
