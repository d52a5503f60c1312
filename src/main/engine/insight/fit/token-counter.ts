import { parentPort, Worker, workerData, type MessagePort } from 'node:worker_threads'

// This file is also the worker's entry. It must stay a chunk of its own in a bundle: import it
// only with `import()`, and let it import nothing of ours.

const ROLE = 'toolwatch token counter'

/** Merging is quadratic in the length of an unbroken word; a cut costs at most a token. */
const PIECE_LENGTH = 2048

/** The vocabulary takes tens of megabytes, which a gateway at rest should not hold. */
const IDLE_MS = 30_000

export interface TokenCounter {
  /** Counts by the o200k vocabulary, on another thread: loading it takes a quarter of a second. */
  count(texts: string[]): Promise<number[]>
}

export function createTokenCounter(): TokenCounter {
  let running: { worker: Worker; waiting: PromiseWithResolvers<number[]>[] } | undefined
  let idle: NodeJS.Timeout | undefined

  function start(): NonNullable<typeof running> {
    const worker = new Worker(new URL(import.meta.url), { workerData: ROLE, execArgv: [] })
    const waiting: PromiseWithResolvers<number[]>[] = []
    const stop = (): void => {
      running = undefined
      void worker.terminate()
    }
    worker.on('message', (counts: number[]) => {
      waiting.shift()?.resolve(counts)
      if (waiting.length > 0) return
      worker.unref()
      idle = setTimeout(stop, IDLE_MS).unref()
    })
    worker.on('error', (error) => {
      stop()
      for (const { reject } of waiting) reject(error)
    })
    return { worker, waiting }
  }

  return {
    count(texts) {
      clearTimeout(idle)
      running ??= start()
      const answer = Promise.withResolvers<number[]>()
      running.waiting.push(answer)
      running.worker.ref()
      running.worker.postMessage(texts, [])
      return answer.promise
    },
  }
}

async function serve(port: MessagePort): Promise<void> {
  const { countTokens } = await import('gpt-tokenizer/encoding/o200k_base')
  // Otherwise a description that holds `<|endoftext|>` would throw.
  const asPlainText = { disallowedSpecial: new Set<string>() }
  function tokensIn(text: string): number {
    let tokens = 0
    for (let at = 0; at < text.length; at += PIECE_LENGTH) {
      tokens += countTokens(text.slice(at, at + PIECE_LENGTH), asPlainText)
    }
    return tokens
  }
  port.on('message', (texts: string[]) => port.postMessage(texts.map(tokensIn), []))
}

if (parentPort && workerData === ROLE) void serve(parentPort)
