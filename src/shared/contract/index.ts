import type { z } from 'zod'
import type { ErrorBody } from '../errors.ts'
import { apiTokenContract, hostContract } from './access.ts'
import { agentContract } from './agents.ts'
import { analyticsContract } from './analytics.ts'
import { applyContract } from './apply.ts'
import { appContract } from './apps.ts'
import { backupContract } from './backup.ts'
import { callContract } from './calls.ts'
import { clientsContract } from './clients.ts'
import { desktopContract } from './desktop.ts'
import type { EngineEvent } from './events.ts'
import { fitContract } from './fit.ts'
import { heldContract } from './held.ts'
import { historyContract } from './history.ts'
import { joinContract } from './join.ts'
import { lintContract } from './lint.ts'
import { oauthContract } from './oauth.ts'
import { playgroundSessionContract } from './playground-session.ts'
import { playgroundContract } from './playground.ts'
import { reportContract } from './report.ts'
import { ruleContract } from './rules.ts'
import { sandboxContract } from './sandbox.ts'
import { secretsContract } from './secrets.ts'
import { sessionsContract } from './sessions.ts'
import { sourceContract } from './sources.ts'
import { systemContract } from './system.ts'
import { tasksContract } from './tasks.ts'
import { teamContract } from './team.ts'
import { testFileContract } from './test-files.ts'
import { timelineContract } from './timeline.ts'
import { toolContract } from './tools.ts'
import { trafficContract } from './traffic.ts'
import { whyContract } from './why.ts'

/** Every admin operation, declared once for IPC, `/admin` and the command line. */
export const contract = {
  ...apiTokenContract,
  ...hostContract,
  ...oauthContract,
  ...agentContract,
  ...callContract,
  ...desktopContract,
  ...playgroundContract,
  ...playgroundSessionContract,
  ...appContract,
  ...trafficContract,
  ...lintContract,
  ...testFileContract,
  ...timelineContract,
  ...backupContract,
  ...clientsContract,
  ...fitContract,
  ...historyContract,
  ...tasksContract,
  ...analyticsContract,
  ...sourceContract,
  ...secretsContract,
  ...sessionsContract,
  ...systemContract,
  ...toolContract,
  ...reportContract,
  ...whyContract,
  ...ruleContract,
  ...heldContract,
  ...sandboxContract,
  ...teamContract,
  ...joinContract,
  ...applyContract,
}

export type OperationName = keyof typeof contract
export type Input<Name extends OperationName> = z.input<(typeof contract)[Name]['input']>
export type ParsedInput<Name extends OperationName> = z.output<(typeof contract)[Name]['input']>
export type Output<Name extends OperationName> = z.output<(typeof contract)[Name]['output']>

/** Rejects with a `ToolwatchError`. */
export type Invoke = <Name extends OperationName>(
  name: Name,
  input: Input<Name>,
) => Promise<Output<Name>>

export type Subscribe = (listener: (event: EngineEvent) => void) => () => void

/** An operation's answer as it crosses IPC or HTTP. */
export type OperationAnswer = { result: unknown } | { error: ErrorBody }

/** The engine's side of the operations that `Part`, one of the contract's parts, declares. */
export type Handlers<Part = typeof contract> = {
  [Name in keyof Part & OperationName]: (
    input: ParsedInput<Name>,
    /** Aborted when the caller no longer waits, as after Ctrl+C. */
    abandoned?: AbortSignal,
  ) => Output<Name> | Promise<Output<Name>>
}
