import type { Handlers } from '../../../../shared/contract/index.ts'
import type { whyContract } from '../../../../shared/contract/why.ts'
import type { Instant } from '../../../../shared/domain.ts'
import { ToolwatchError } from '../../../../shared/errors.ts'
import { DAY, MINUTE, timestamp } from '../../../../shared/time.ts'
import type { Checks } from '../../live/checks/checks.ts'
import { refusalOf } from '../../tenant/offers/admission.ts'
import { isWorthRenewing } from '../../tenant/offers/facts.ts'
import { readLastFailure } from '../../tenant/sources/check-log.ts'
import { readDowntime } from '../timeline/past.ts'
import { type Asked, type Moment, pastMoment, presentMoment, type MomentDeps } from './moment.ts'
import { explainSteps } from './steps.ts'

interface WhyDeps extends MomentDeps {
  scheduled: boolean
  checks: Checks
}

const ON_RECORD_DAYS = 30

async function momentOf(deps: WhyDeps, asked: Asked, at: Instant | undefined): Promise<Moment> {
  const now = deps.clock.now()
  if (at === undefined) {
    const moment = presentMoment(deps, asked)
    // A Call would check an expired Source first, and so does its explanation.
    if (!moment.route || !isWorthRenewing(moment.facts)) return moment
    await deps.checks.renew(moment.route.source)
    return presentMoment(deps, asked)
  }
  if (at > now + MINUTE) throw new ToolwatchError('invalid_input', 'That time is in the future.')
  if (at < now - ON_RECORD_DAYS * DAY && at >= asked.agent.createdAt) {
    throw new ToolwatchError('invalid_input', `Only the last ${ON_RECORD_DAYS} days are on record.`)
  }
  return pastMoment(deps, asked, at)
}

export function whyOperations(deps: WhyDeps): Handlers<typeof whyContract> {
  return {
    async 'agents.why'(input) {
      const { agents, clock, db, sources } = deps
      const asked = {
        agent: input.at === undefined ? agents.find(input.agent) : agents.findEver(input.agent),
        name: input.tool,
        source: input.source === undefined ? undefined : sources.find(input.source),
      }
      const moment = await momentOf(deps, asked, input.at)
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
          : deps.scheduled,
        steps: explainSteps(asked, moment, failure),
      }
    },
  }
}
