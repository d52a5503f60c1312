import type { Handlers } from '../../../shared/contract/index.ts'
import type { whyContract } from '../../../shared/contract/why.ts'
import type { Instant } from '../../../shared/domain.ts'
import { ToolwatchError } from '../../../shared/errors.ts'
import { DAY, MINUTE, timestamp } from '../../../shared/time.ts'
import { refusalOf } from '../calls/admission.ts'
import { isWorthRenewing } from '../calls/facts.ts'
import { readLastFailure } from '../checks/check-log.ts'
import type { Core } from '../core.ts'
import { readDowntime } from '../timeline/past.ts'
import { type Asked, type Moment, pastMoment, presentMoment } from './moment.ts'
import { explainSteps } from './steps.ts'

const ON_RECORD_DAYS = 30

async function momentOf(core: Core, asked: Asked, at: Instant | undefined): Promise<Moment> {
  const now = core.clock.now()
  if (at === undefined) {
    const moment = presentMoment(core, asked)
    // A Call would check an expired Source first, and so does its explanation.
    if (!moment.route || !isWorthRenewing(moment.facts)) return moment
    await core.checks.renew(moment.route.source)
    return presentMoment(core, asked)
  }
  if (at > now + MINUTE) throw new ToolwatchError('invalid_input', 'That time is in the future.')
  if (at < now - ON_RECORD_DAYS * DAY && at >= asked.agent.createdAt) {
    throw new ToolwatchError('invalid_input', `Only the last ${ON_RECORD_DAYS} days are on record.`)
  }
  return pastMoment(core, asked, at)
}

export function whyOperations(core: Core): Handlers<typeof whyContract> {
  return {
    async 'agents.why'(input) {
      const { agents, clock, db, sources } = core
      const asked = {
        agent: input.at === undefined ? agents.find(input.agent) : agents.findEver(input.agent),
        name: input.tool,
        source: input.source === undefined ? undefined : sources.find(input.source),
      }
      const moment = await momentOf(core, asked, input.at)
      const { at, route, facts } = moment
      const refusal = refusalOf(facts)
      const failure =
        route && readLastFailure(db, route.source.id, route.source.observed?.at ?? 0, at)
      const past = input.at !== undefined && at < clock.now()
      return {
        callable: !refusal,
        at: timestamp(at),
        outcome: refusal?.outcome ?? null,
        reason: refusal?.reason ?? null,
        source_id: route?.source.id ?? null,
        native_tool_name: route?.nativeName ?? null,
        engine_running: past
          ? readDowntime(db, { since: at, until: at + 1 }, clock.now()).length === 0
          : core.scheduled,
        steps: explainSteps(asked, moment, failure),
      }
    },
  }
}
