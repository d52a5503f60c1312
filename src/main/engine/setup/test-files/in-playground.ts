import { basename, dirname, join } from 'node:path'
import type { Invoke } from '../../../../shared/contract/index.ts'
import type { Target } from '../../../../shared/contract/target.ts'
import type { StepRequest } from '../../../../shared/contract/test-files.ts'
import { ToolwatchError } from '../../../../shared/errors.ts'
import { payloadValue } from '../../../../shared/payload.ts'
import { credentialsIn } from '../../../../shared/targets/credentials.ts'
import { fieldsIn, rewriteFields } from '../../../../shared/targets/fields.ts'
import { REFERENCE } from '../../../../shared/targets/placeholders.ts'
import { sandboxOf } from '../../../../shared/targets/sandbox.ts'
import { TEST_FILES_FOLDER } from '../../base/folders.ts'
import type { Masker } from '../../base/secrets/masker.ts'
import { isExample, usesTmp, withFolder } from './format/server.ts'
import { variablesIn } from './format/template.ts'
import { isSameServer, keepsSandbox } from './record/server-entry.ts'
import { freeName } from './record/spans.ts'
import { Folders } from './run/folders.ts'
import { hiddenVariables, masked, type TestRun } from './run/runner.ts'
import { Scope, Unfilled } from './run/scope.ts'
import { readOf, requestOf, runStep, type Send } from './run/step.ts'

const OWNER = 'test files'

interface Deps {
  invoke: Invoke
  masker: Masker
  home: string
}

/** A Connection outlives a run, so its `${tmp}` is always the same folder. */
function foldersOf({ home }: Deps, { file, test }: TestRun): Folders {
  return new Folders(file, test, join(home, TEST_FILES_FOLDER))
}

/** The id of the Connection to a test's server. `typed` variables become its stored secrets. */
export async function connectionTo(
  deps: Deps,
  run: TestRun,
  add: boolean,
  typed: Record<string, string>,
): Promise<string | null> {
  const [{ invoke }, { file, server }] = [deps, run]
  const folders = foldersOf(deps, run)
  const wanted = withFolder(server.target, 'tmp', () => folders.tmp)
  // The same server with the user's own data in place of `${tmp}` must not get the test's Calls.
  const hasItsData = (target: Target): boolean =>
    !usesTmp(server.target) || fieldsIn(target).some(({ text }) => text.includes(folders.tmp))
  const { sources } = await invoke('sources.list', {})
  const known = sources.find(
    ({ target }) =>
      target && isSameServer(target, wanted) && keepsSandbox(wanted, target) && hasItsData(target),
  )
  if (known || !add) return known?.source_id ?? null
  if (isExample(server.target) && !sandboxOf(server))
    return (await invoke('playground.addExample', {})).source_id
  const given = new Set<string>()
  const target = rewriteFields(wanted, (text) =>
    text.replaceAll(REFERENCE, (reference, name: string) => {
      if (typed[name]) given.add(typed[name])
      return typed[name] || reference
    }),
  )
  const names = new Set(sources.map(({ source_name }) => source_name.toLowerCase()))
  const added = await invoke('sources.add', {
    name: freeName(basename(dirname(file.file)).toLowerCase().slice(0, 60) || 'server', names, ' '),
    target: { ...target, secret_values: [...given] },
    contract: server.contract ?? 'extended',
  })
  return added.source_id
}

function sendingTo(invoke: Invoke, source: string): Send {
  return async (request, answers_json) => {
    const { name: tool, arguments_json } = request
    const [method, params_json] = readOf(request)
    const { outcome, reason, error, result_json } = await (request.kind === 'call'
      ? invoke('calls.run', { source, tool, arguments_json, answers_json })
      : invoke('playground.read', { source, method, params_json, answers_json }))
    const result = payloadValue(result_json) ?? undefined
    const ending = { outcome: outcome ?? 'other', reason, detail: error ?? undefined, result }
    return { ...ending, sent: true, unusedAnswers: 0, unanswered: [] }
  }
}

/** The Playground's Calls are recorded, so the engine has to mask the variables that they send. */
async function whileMasked<Result>(
  masker: Masker,
  { test, env }: TestRun,
  work: () => Promise<Result>,
): Promise<Result> {
  const sent = [...variablesIn(test.steps).keys()].map((name) => ({ name, value: env[name] ?? '' }))
  for (const { value } of sent) masker.learn(OWNER, value, true)
  masker.disown(OWNER)
  try {
    return await work()
  } finally {
    const everyday = sent.filter(({ name, value }) => credentialsIn(name, value).length === 0)
    for (const { value } of everyday) masker.forget(OWNER, value)
  }
}

/**
 * Brings the Playground's session to where the test was before a step. Only Outcomes are held to,
 * since a server that everyone shares is not restarted, and has seen other Calls.
 */
export async function leadUpTo(
  deps: Deps,
  source: string,
  run: TestRun,
  index: number,
): Promise<StepRequest> {
  const { invoke, masker } = deps
  const folders = foldersOf(deps, run)
  const scope = new Scope(run.env, hiddenVariables(run), folders)
  const refuse = (message: string): never => {
    throw new ToolwatchError('invalid_input', scope.hide(message))
  }
  const wanted = run.test.steps[index] ?? refuse('The test no longer has this step.')
  if (!(await invoke('playground.state', { source })).shared) {
    if (usesTmp([run.server.target, run.test.steps])) await folders.renew()
    const { failure } = await invoke('playground.restart', { source })
    if (failure) refuse(failure)
  }
  await whileMasked(masker, run, async () => {
    for (const [at, step] of run.test.steps.slice(0, index).entries()) {
      const { outcome, reason } = step.expect ?? {}
      const loose = { ...step, expect: { outcome, reason } }
      const [problem] = (await runStep(loose, scope, sendingTo(invoke, source))).mismatches
      const got = typeof problem?.got === 'string' ? ` Got: ${problem.got}` : ''
      if (problem) refuse(`Step ${at + 1} failed in the Playground. ${problem.message}${got}`)
    }
  })
  try {
    return masked(requestOf(wanted, scope), scope.hide)
  } catch (error) {
    if (error instanceof Unfilled) refuse(error.message)
    throw error
  }
}
