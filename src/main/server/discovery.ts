import { randomUUID } from 'node:crypto'
import { setTimeout } from 'node:timers/promises'
import { adminClient, send, type RunningEngine } from './admin-client.ts'
import {
  GREETING_MS,
  isProof,
  liveRecord,
  PROOF_HEADER,
  proofOf,
  type EngineRecord,
} from './engine-record.ts'

const POLL_MS = 25

/** After a crash anything may listen at the recorded address, so it has to prove itself first. */
async function knowsToken({ url, token }: EngineRecord): Promise<boolean> {
  const challenge = randomUUID()
  try {
    const answer = await send(`${url}/admin/hello/${challenge}`, {
      headers: { [PROOF_HEADER]: proofOf(token, 'caller', challenge) },
      signal: AbortSignal.timeout(GREETING_MS),
    })
    answer.destroy()
    return isProof(answer.headers[PROOF_HEADER], token, 'engine', challenge)
  } catch {
    return false
  }
}

/** The engine that owns the data folder and listens, if there is one. */
export async function findEngine(home: string): Promise<RunningEngine | undefined> {
  const record = liveRecord(home)
  return record && (await knowsToken(record)) ? adminClient(record) : undefined
}

async function letsGo(home: string, engine: RunningEngine, asking: Promise<void>): Promise<void> {
  await asking.catch(async (error: unknown) => {
    // One that was stopping already cannot answer.
    if ((await findEngine(home))?.pid === engine.pid) throw error
  })
  while (liveRecord(home)?.pid === engine.pid) await setTimeout(POLL_MS)
}

/** Resolves once the folder's headless engine has finished its running Calls and let go. */
export function handOver(home: string, engine: RunningEngine): Promise<void> {
  return letsGo(home, engine, engine.askToStop())
}

/** Like `handOver`, but the engine goes on serving until no client session is live. */
export function handOverWhenUnused(
  home: string,
  engine: RunningEngine,
  withdrawn: AbortSignal,
): Promise<void> {
  return letsGo(home, engine, engine.askToStopWhenUnused(withdrawn))
}
