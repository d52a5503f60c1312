import { parseExact } from '../../../../../mcp/json.ts'
import type { ClientAnswer, Question } from '../../../../../mcp/questions.ts'
import type { StepRequest, TestResult } from '../../../../../shared/contract/test-files.ts'
import { KIB } from '../../../../../shared/limits.ts'
import { listed, shortened } from '../../../../../shared/text.ts'
import { answersInOrder, isRootsAnswer } from '../../../live/direct/answers.ts'
import { openDirect } from '../../../live/direct/session.ts'
import type { DirectSession } from '../../../live/direct/types.ts'
import { withoutStderr } from '../../../upstream/stdio/stderr.ts'
import type { Environment } from '../../../upstream/types.ts'
import type { Path } from '../format/pointer.ts'
import type { TestFile } from '../format/read.ts'
import type { Test } from '../format/schema.ts'
import { serverPathOf, type TestServer, withFolder } from '../format/server.ts'
import { mapTexts, unsetIn, variablesIn } from '../format/template.ts'
import { Folders } from './folders.ts'
import { Scope } from './scope.ts'
import { kindOf, readOf, runStep, type Send } from './step.ts'

export interface TestRun {
  file: TestFile
  test: Test
  server: TestServer
  env: Environment
  cancelled?: AbortSignal | undefined
}

const SHOWN_CHARACTERS = 64 * KIB

function sendingBy(session: DirectSession, cancelled: AbortSignal | undefined): Send {
  return async (request, answersJson) => {
    const next = answersInOrder(answersJson)
    const unanswered: string[] = []
    // A server may ask for roots once and remember them, so those are not counted.
    let unusedAnswers = answersJson.filter((json) => !isRootsAnswer(json)).length
    function answer(question: Question): ClientAnswer | undefined {
      const given = next(question)
      if (question.method === 'roots/list') return given
      if (given) unusedAnswers--
      else unanswered.push(question.method)
      return given
    }
    const following = { answer, ...(cancelled && { cancelled }) }
    const { outcome, reason, sent, detail, result } = await (request.kind === 'call'
      ? session.call(request.name, request.arguments_json, following)
      : session.request(...readOf(request), following))
    const ending = {
      outcome,
      reason,
      sent,
      // A result shows stderr by itself, so a cause need not quote it too.
      detail: detail && withoutStderr(detail),
      result: result && parseExact(result.json),
    }
    return { ...ending, unusedAnswers, unanswered }
  }
}

/** Masked before it is laid out or cut, so that no part of a secret is left. */
function shown(value: unknown, hide: (text: string) => string): string | null {
  if (value === undefined) return null
  const text = typeof value === 'string' ? value : JSON.stringify(mapTexts(value, hide), null, 2)
  return shortened(hide(text), SHOWN_CHARACTERS)
}

/** Every variable that the file or the server refers to, and that is set. */
export function hiddenVariables({ file, server, env }: Omit<TestRun, 'test'>): string[] {
  return [...file.variables.keys(), ...variablesIn(server.target).keys()].filter((it) => env[it])
}

export function masked(request: StepRequest, hide: (text: string) => string): StepRequest {
  const args = mapTexts(parseExact(request.arguments_json), hide)
  return { ...request, name: hide(request.name), arguments_json: JSON.stringify(args) }
}

/** Undefined if it needs what no step has saved yet. */
function earlyJson(value: unknown, scope: Scope): string | undefined {
  try {
    return JSON.stringify(mapTexts(value, scope.fill))
  } catch {
    return undefined
  }
}

/** A server that asks for roots as it starts is given the test's first ones. */
function open(run: TestRun, hidden: string[], scope: Scope, folders: Folders): DirectSession {
  const { test, server, env } = run
  const secrets = [...(server.target.secret_values ?? []), ...hidden.map((it) => `\${env:${it}}`)]
  const roots = test.steps.flatMap(({ answers = [] }) => answers).find((it) => 'roots' in it)
  const target = { ...withFolder(server.target, 'tmp', () => folders.tmp), secret_values: secrets }
  return openDirect({ ...server, target, env, rootsJson: roots && earlyJson(roots, scope) })
}

type Verdict = Pick<TestResult, 'failures' | 'failed_step' | 'stderr'>

function withoutVariables({ file, test, server, env }: TestRun): Verdict | undefined {
  const unset = unsetIn(variablesIn(server.target), env)
  if (unset.length === 0) return undefined
  const failure = {
    file: file.file,
    line: file.lineOf(serverPathOf(file, test)),
    step: 'the server',
    message: `Set ${listed(unset)} in the environment. The server was not started.`,
    expected: null,
    got: null,
  }
  return { failures: [failure], failed_step: { index: 0, request: null }, stderr: '' }
}

async function runSteps(run: TestRun, place: Path, folders: Folders): Promise<Verdict> {
  const { file, test, env, cancelled } = run
  const hidden = hiddenVariables(run)
  const scope = new Scope(env, hidden, folders)
  const session = open(run, hidden, scope, folders)
  const hide = (text: string): string => session.mask(scope.hide(text))
  const send = sendingBy(session, cancelled)
  const failures: TestResult['failures'] = []
  let failed: TestResult['failed_step'] = null
  try {
    for (const [index, step] of test.steps.entries()) {
      const { request, mismatches } = await runStep(step, scope, send)
      if (mismatches.length === 0) continue
      const { kind, name } = kindOf(step)
      failed = { index, request: request ? masked(request, hide) : null }
      for (const { path, message, expected, got } of mismatches) {
        failures.push({
          file: file.file,
          line: file.lineOf([...place, 'steps', index, ...path]),
          step: `step ${index + 1}, ${kind} ${failed.request?.name ?? name}`,
          message: hide(message),
          expected: shown(expected, hide),
          got: shown(got, hide),
        })
      }
      break
    }
  } finally {
    await session.close()
  }
  // Read once the process has ended, since stderr may arrive after the reply that it is about.
  return { failures, failed_step: failed, stderr: failed ? hide(session.stderr()) : '' }
}

/** Runs a test in a process or session of its own, up to its first step that fails. */
export async function runTest(run: TestRun): Promise<TestResult> {
  const { file, test } = run
  const started = performance.now()
  const place = ['tests', file.tests.indexOf(test)]
  const folders = new Folders(file, test)
  const { failures, failed_step, stderr } =
    withoutVariables(run) ?? (await runSteps(run, place, folders).finally(() => folders.clear()))
  return {
    name: test.name,
    ok: !failed_step,
    failures,
    file: file.file,
    line: file.lineOf(place),
    duration_ms: Math.round(performance.now() - started),
    failed_step,
    stderr,
  }
}
