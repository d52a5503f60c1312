import { z } from 'zod'
import { displayName, nothing, operation } from './operation.ts'

const file = z.string().trim().min(1, 'Choose a file')
const stepKind = z.enum(['call', 'read', 'prompt'])

/** A step with every `${…}` filled in. `name` is a Tool's or a prompt's, or a URI. */
const stepRequest = z.object({ kind: stepKind, name: z.string(), arguments_json: z.string() })
export type StepRequest = z.output<typeof stepRequest>

const testFailure = z.object({
  file: z.string(),
  line: z.int(),
  /** Such as "step 2, call refund". */
  step: z.string(),
  message: z.string(),
  /** Text, or indented JSON that is alike on both sides wherever it matches. */
  expected: z.string().nullable(),
  got: z.string().nullable(),
})
export type TestFailure = z.output<typeof testFailure>

/** The values of variables are masked in all of it. */
const testResult = z.object({
  name: z.string(),
  ok: z.boolean(),
  failures: z.array(testFailure),
  file: z.string(),
  line: z.int(),
  duration_ms: z.number(),
  /** The steps after it did not run. `request` is null if it could not be filled in. */
  failed_step: z.object({ index: z.int(), request: stepRequest.nullable() }).nullable(),
  /** Empty unless it failed. */
  stderr: z.string(),
})
export type TestResult = z.output<typeof testResult>

/** What running a test starts or reaches, with its secrets masked. */
const shownServer = z.object({
  /** The variables and the command, or the URL. */
  runs: z.string(),
  folder: z.string().nullable(),
})

const openedFile = z.object({
  file: z.string(),
  text: z.string(),
  /** Why it cannot be run, with a line for each cause. It then has no tests. */
  problem: z.string().nullable(),
  servers: z.array(shownServer),
  /** Changes whenever a server does, so that nothing runs that was not shown. */
  servers_digest: z.string(),
  /** Variables that it needs, and that Toolwatch's environment lacks. */
  missing_variables: z.array(z.string()),
  tests: z.array(
    z.object({
      name: z.string(),
      line: z.int(),
      /** Those of the file's that this test needs. */
      missing_variables: z.array(z.string()),
      steps: z.array(z.object({ kind: stepKind, name: z.string() })),
    }),
  ),
})
export type OpenedFile = z.output<typeof openedFile>

const oneTest = z.object({
  file,
  /** Its place in the file, from 0. */
  test: z.int().min(0),
  servers_digest: z.string(),
  /** Used for this run, and never stored. */
  variables: z.record(z.string(), z.string()).default({}),
})

const recording = z.object({
  /** A Call's id. Without it, `task` is needed. */
  call: z.string().optional(),
  /** A Task's id, or true for the Task of `call`. */
  task: z.union([z.string(), z.boolean()]).default(false),
  /** Of a Task with several Sources: whose Calls. That of `call`, or the busiest, unless given. */
  source: z.string().optional(),
  name: displayName.optional(),
})

const draft = z.object({
  file: z.string(),
  /** The file is there, and the test is added to it. */
  adds: z.boolean(),
  name: z.string(),
  /** Its place in the file, from 0. */
  test: z.int(),
  /** The lines that saving writes. */
  yaml: z.string(),
  steps: z.int(),
  /** The names of the values that flow from a result into a later step. */
  saved: z.array(z.string()),
  /** What was left out or could not be kept, and what has to be set. */
  notes: z.array(z.string()),
  source_id: z.string(),
  /** Every Source of the Task. */
  sources: z.array(z.object({ id: z.string(), name: z.string(), calls: z.int() })),
  /** How many Calls and reads the whole Task has. */
  task_calls: z.int(),
})
export type TestDraft = z.output<typeof draft>

const recent = z.object({ files: z.array(z.string()), example: z.string() })

export const testFileContract = {
  /** The files that were last run or saved to, newest first, and the example server's file. */
  'tests.recent': operation(nothing, recent),
  /** Takes a file off that list, and leaves it on the disk. */
  'tests.forget': operation(z.object({ file }), recent),
  /** Reads a file, and runs nothing. */
  'tests.open': operation(z.object({ file }), openedFile),
  /** Runs one test in a process or session of its own. No Call of it is recorded. */
  'tests.run': operation(oneTest.extend({ run_id: z.string().optional() }), testResult),
  'tests.cancel': operation(z.object({ run_id: z.string() }), nothing),
  /**
   * The Connection to a test's server, for the Playground. With `add`, one is added if there is
   * none. With `before_step`, the Playground's own server is restarted and given the steps before
   * that one, and `request` is that step as they leave it.
   */
  'tests.toPlayground': operation(
    oneTest.extend({ add: z.boolean().default(false), before_step: z.int().min(0).optional() }),
    z.object({ source_id: z.string().nullable(), request: stepRequest.nullable() }),
  ),
  /** What `tests.save` would write. With no `file`, it suggests one. */
  'tests.draft': operation(recording.extend({ file: file.optional() }), draft),
  /** Makes a test of recorded Calls, in a new file or after the tests of one that is there. */
  'tests.save': operation(recording.extend({ file }), draft),
}
