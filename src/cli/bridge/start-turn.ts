import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { isAlive, liveRecord } from '../../main/server/engine-record.ts'
import { SECOND } from '../../shared/time.ts'

const POLL_MS = 25
/** After this long a turn is over, since its process id may have gone to another program. */
const TURN_MS = 10 * SECOND

/** Whether another bridge has the turn. If not, it is now this one's. */
function isTaken(file: string): boolean {
  try {
    writeFileSync(file, String(process.pid), { flag: 'wx', mode: 0o600 })
    return false
  } catch (error) {
    // Whatever else is wrong with the folder, the engine will name it.
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') return false
  }
  try {
    const pid = readFileSync(file, 'utf8')
    const isRecent = Math.abs(Date.now() - statSync(file).mtimeMs) < TURN_MS
    if (isRecent && (pid === '' || isAlive(Number(pid)))) return true
    rmSync(file)
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') return false
  }
  return isTaken(file)
}

/**
 * A client starts all its bridges at once, and each would load an engine that then loses the race
 * for the folder's lock. So they take turns, and skip `start` once an engine is there. This only
 * saves time: the lock still decides.
 */
export async function startInTurn(home: string, start: () => Promise<void>): Promise<void> {
  const file = join(home, 'engine.starting')
  while (isTaken(file)) {
    await setTimeout(POLL_MS)
    if (liveRecord(home)) return
  }
  try {
    await start()
  } finally {
    await rm(file, { force: true }).catch(() => {})
  }
}
