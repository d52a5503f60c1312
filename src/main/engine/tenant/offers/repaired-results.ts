import { hash } from 'node:crypto'
import type { Finding } from '../../../../shared/contract/tools.ts'
import type { Instant } from '../../../../shared/domain.ts'
import { DAY } from '../../../../shared/time.ts'
import type { Clock } from '../../base/clock.ts'
import type { Events } from '../../base/events.ts'
import type { Log } from '../../base/log.ts'
import type { SettingsStore } from '../../base/settings.ts'
import type { Route } from './offers.ts'

interface RepairedResultsDeps {
  clock: Clock
  events: Events
  log: Log
  settings: SettingsStore
}

const SETTING = 'repaired_results'
const KEPT_MS = 7 * DAY
const MOST_TOOLS = 1000

/** `pointer` is made of MCP's own member names, so nothing here is a server's text. */
type Repair = [pointer: string, at: Instant]

function keyOf({ source, nativeName }: Route): string {
  return hash('sha256', `${source.id}\n${nativeName}`, 'base64url').slice(0, 16)
}

/** The Tools whose results lately had a member read as absent, for the warning on them. */
export class RepairedResults {
  readonly #deps: RepairedResultsDeps
  #repairs: Map<string, Repair>

  constructor(deps: RepairedResultsDeps) {
    this.#deps = deps
    this.#repairs = new Map((deps.settings.read(SETTING) ?? []) as [string, Repair][])
  }

  /** Writes at most once a day for a Tool. */
  note(tool: Route, pointer: string): void {
    const { clock, events, log, settings } = this.#deps
    const now = clock.now()
    const key = keyOf(tool)
    const [, noted = -Infinity] = this.#repairs.get(key) ?? []
    if (now - noted < DAY) return
    const others = [...this.#repairs].filter(
      ([other, [, at]]) => other !== key && now - at < KEPT_MS,
    )
    if (others.length >= MOST_TOOLS) return
    this.#repairs = new Map(others).set(key, [pointer, now])
    events.changed('catalog')
    try {
      settings.write(SETTING, [...this.#repairs])
    } catch (error) {
      log.error({ err: error }, 'Could not record a repaired result')
    }
  }

  warningOn(tool: Route, now: Instant): Finding | undefined {
    const [pointer, at = 0] = (this.#repairs.size > 0 && this.#repairs.get(keyOf(tool))) || []
    if (pointer === undefined || now - at >= KEPT_MS) return undefined
    const message = `A recent result was null or empty at ${pointer}, which MCP does not allow. That is read as absent.`
    return { code: 'result_read_as_absent', pointer: '', message }
  }
}
