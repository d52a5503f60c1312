import { randomUUID } from 'node:crypto'
import { setTimeout } from 'node:timers/promises'
import { SECOND } from '../../shared/time.ts'
import { adminClient, send, type RunningEngine } from './admin-client.ts'
import { isProof, proofOf, readRecord, type EngineRecord } from './engine-record.ts'

const GREETING_MS = 10 * SECOND
const POLL_MS = 25

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch {
    return false
  }
}

/** After a crash anything may listen at the recorded address, so it has to prove itself first. */
async function knowsToken({ url, token }: EngineRecord): Promise<boolean> {
  const challenge = randomUUID()
  try {
    const answer = await send(`${url}/admin/hello/${challenge}`, {
      headers: { 'toolwatch-proof': proofOf(token, 'caller', challenge) },
      signal: AbortSignal.timeout(GREETING_MS),
    })
    answer.destroy()
    return isProof(answer.headers['toolwatch-proof'], token, 'engine', challenge)
  } catch {
    return false
  }
}

/** The engine that owns the data folder and listens, if there is one. */
export async function findEngine(home: string): Promise<RunningEngine | undefined> {
  const record = readRecord(home)
  const running = record && isAlive(record.pid) && (await knowsToken(record))
  return running ? adminClient(record) : undefined
}

/** Resolves once the folder's headless engine has finished its running Calls and let go. */
export async function handOver(home: string, engine: RunningEngine): Promise<void> {
  await engine.askToStop().catch(async (error: unknown) => {
    // One that was stopping already cannot answer.
    if ((await findEngine(home))?.pid === engine.pid) throw error
  })
  while (readRecord(home)?.pid === engine.pid && isAlive(engine.pid)) await setTimeout(POLL_MS)
}
