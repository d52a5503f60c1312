import { type MessagePort, parentPort, Worker, workerData } from 'node:worker_threads'
import { type OutputUnit, type Schema, Validator } from '@cfworker/json-schema'

// This file is also the worker's entry. It must stay a chunk of its own in a bundle: import it
// only with `import()`, and let it import nothing of ours.

const ROLE = 'toolwatch output schemas'

/** For one result. A server's pattern, or references that fan out, could take years. */
const PATIENCE_MS = 1000

/** Results wait in one line, so a schema that used up its time is left alone for this long. */
const REST_MS = 10 * 60_000

const IDLE_MS = 5 * 60_000
const HEAP_MIB = 512
const KEPT_SCHEMAS = 256

/** Without these keywords, or an escape that could spell one, each value is looked at once. */
const UNBOUNDED =
  /"(?:pattern\w*|\$\w*[rR]ef|uniqueItems|\w+Of|if|not|contains|dependen\w+|unevaluated\w+)"|\\u/
/** The two lengths multiplied. Up to here the work is too short to hold anything up. */
const LITTLE_WORK = 1_000_000

/** Where structured content breaks its schema. `pointer` starts at the content. */
export interface Mismatch {
  pointer: string
  message: string
}

type Job = [schemaJson: string, resultJson: string]
type Answer = Mismatch | undefined

let running: { worker: Worker; waiting: ((answer: Answer) => void)[] } | undefined
let idle: NodeJS.Timeout | undefined

function start(): NonNullable<typeof running> {
  const worker = new Worker(new URL(import.meta.url), {
    workerData: ROLE,
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MIB, maxYoungGenerationSizeMb: 4 },
  })
  const waiting: ((answer: Answer) => void)[] = []
  const stop = (): void => {
    if (running?.worker === worker) running = undefined
    void worker.terminate()
    for (const resolve of waiting.splice(0)) resolve(undefined)
  }
  worker.on('error', stop).on('exit', stop)
  worker.on('message', (answer: Answer) => {
    waiting.shift()?.(answer)
    if (waiting.length > 0) return
    worker.unref()
    idle = setTimeout(stop, IDLE_MS).unref()
  })
  return { worker, waiting }
}

/**
 * Holds a result's structured content to a schema, on another thread unless it is sure to be
 * quick. Undefined if it fits, and also if that could not be settled in time: a result is called
 * invalid only when that is known.
 */
export async function findMismatch(...job: Job): Promise<Answer> {
  const [schemaJson, resultJson] = job
  if (schemaJson.length * resultJson.length <= LITTLE_WORK && !UNBOUNDED.test(schemaJson)) {
    return judge(job)
  }
  clearTimeout(idle)
  const { worker, waiting } = (running ??= start())
  worker.ref()
  worker.postMessage(job, [])
  return new Promise((resolve) => waiting.push(resolve))
}

/** These only announce the error that follows them. */
const ANNOUNCES =
  /^(?:\$ref|allOf|if|(?:pattern|additional|unevaluated)Properties|properties|(?:prefix|additional|unevaluated)Items|items|dependentSchemas)$/

function mismatchOf(errors: OutputUnit[]): Answer {
  const cause = errors.find(({ keyword }) => !ANNOUNCES.test(keyword)) ?? errors.at(-1)
  if (!cause) return undefined
  const message =
    cause.keyword === 'false'
      ? 'It is not allowed there.'
      : cause.error.replace(/^Instance type/, 'The type').replace(/^Instance/, 'It')
  return { pointer: decodeURIComponent(cause.instanceLocation.slice(1)), message }
}

function validatorOf(schemaJson: string): Validator {
  const schema = JSON.parse(schemaJson) as Schema
  const draft = String(schema.$schema).includes('draft-07') ? '7' : '2020-12'
  // `format` only annotates, unless a schema opts in.
  return new Validator(schema, { draft, shortCircuit: true, formatAssertions: false })
}

const validators = new Map<string, Validator>()

function judge([schemaJson, resultJson]: Job): Answer {
  if (validators.size > KEPT_SCHEMAS) validators.clear()
  const validator = validators.get(schemaJson) ?? validatorOf(schemaJson)
  validators.set(schemaJson, validator)
  const { structuredContent } = JSON.parse(resultJson) as { structuredContent: unknown }
  return mismatchOf(validator.validate(structuredContent).errors)
}

function serve(port: MessagePort): void {
  const restingUntil = new Map<string, number>()
  // A script's timeout is the one way to stop a regular expression and keep the thread.
  const vm = process.getBuiltinModule('node:vm')
  const script = new vm.Script('work()')
  const context = vm.createContext({})

  function check(job: Job): Answer {
    const [schemaJson] = job
    if (performance.now() < (restingUntil.get(schemaJson) ?? 0)) return undefined
    if (restingUntil.size > KEPT_SCHEMAS) restingUntil.clear()
    context.work = (): Answer => judge(job)
    try {
      return script.runInContext(context, { timeout: PATIENCE_MS }) as Answer
    } catch {
      restingUntil.set(schemaJson, performance.now() + REST_MS)
      return undefined
    } finally {
      context.work = undefined
    }
  }

  port.on('message', (job: Job) => port.postMessage(check(job), []))
}

if (parentPort && workerData === ROLE) serve(parentPort)
