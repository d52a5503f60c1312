import type { WhyStep } from '../../../../shared/contract/why.ts'
import type { Reason } from '../../../../shared/domain.ts'
import { LIMITS } from '../../../../shared/limits.ts'
import { timestamp } from '../../../../shared/time.ts'
import { extendedWouldOffer, obstacleTo } from '../../../../shared/tool-states.ts'
import { ADMISSION } from '../../tenant/offers/admission.ts'
import type { Asked, Moment } from './moment.ts'
import { ruleWordings, type Wording } from './rules.ts'

export function isSourceOnly({ tool, sessionOnly = false }: Moment): boolean {
  if (!tool || obstacleTo(tool, true)) return false
  return sessionOnly || obstacleTo(tool, false) !== undefined
}

/** What the compatibility step says when it passes, when it fails, and as the fix. */
function compatibilityWords(asked: Asked, moment: Moment): [yes: string, no: string, fix: string] {
  const { tool } = moment
  const obstacle = tool && obstacleTo(tool, false)
  if (!tool || !obstacle) return ['A model can be given its definition.', '', '']
  const { source, nativeName } = tool
  const said = (tool.reasons.length > 0 ? tool.reasons : [obstacle])
    .map((it) => it.message)
    .join(' ')
  const yes = `The endpoint of ${source.name} offers it, though the combined endpoint does not. ${said}`
  if (isSourceOnly(moment)) {
    return [
      yes,
      said,
      `Connect ${asked.agent.name} to the endpoint of ${source.name}, which offers it as ${nativeName}.`,
    ]
  }
  return [
    yes,
    said,
    source.kind === 'mcp' && extendedWouldOffer(tool)
      ? `Switch ${source.name} to the extended contract, which would offer it.`
      : 'Have the server correct the definition.',
  ]
}

function wordings(asked: Asked, moment: Moment): Partial<Record<Reason, Wording>> {
  const { agent, name } = asked
  const { route, failure } = moment
  const source = route?.source.name ?? ''
  const native = route?.nativeName ?? ''
  const observed = route?.source.observed
  const lastSuccess = observed
    ? `The last successful Check ended at ${timestamp(observed.at)}.`
    : 'No Check has succeeded.'
  const [whenExpired, toRenew] = moment.needsClient
    ? [
        `${source} runs only for a client, and is checked when one starts it.`,
        `Open a client that is connected to ${source}.`,
      ]
    : ['A Call starts a Check first, and goes on if that succeeds.', `Check ${source} now.`]
  const unrecorded =
    asked.source && moment.sessionOnly === undefined
      ? ' What was listed only to a client session is not on record.'
      : ''
  const words = (step: string, label: string, yes: string, no = '', fix = ''): Wording => ({
    name: step,
    label,
    yes,
    no,
    fix,
  })
  return {
    ...ruleWordings(moment.ruling),
    unknown_tool: words(
      'known_name',
      'The name is known',
      `It means ${native} of ${source}.`,
      `No Tool has the name ${name}, and it was never listed to ${agent.name}.`,
      'Look the Tool up in the Catalog: it may have another model name, or none. To ask by its native name, give its Source.',
    ),
    not_assigned: words(
      'assigned',
      'The Source is assigned',
      `${agent.name} holds ${source}.`,
      `${source} is not assigned to ${agent.name}.`,
      `Assign ${source} to ${agent.name}.`,
    ),
    switched_off: words(
      'switched_on',
      'The Tool is switched on',
      `It is on for ${agent.name}.`,
      `It is switched off for ${agent.name}.`,
      `Switch it on among the Tools of ${agent.name}.`,
    ),
    source_deleted: words(
      'source_exists',
      'The Source exists',
      `${source} is not deleted.`,
      `${source} is deleted.`,
      `Add a Source named ${source}, and assign it again.`,
    ),
    tool_removed: words(
      'in_catalog',
      'The Tool is in the catalog',
      moment.sessionOnly
        ? 'The server lists it to some client sessions only, and only those can call it.'
        : 'The server lists it.',
      `The catalog of ${source} has no ${native}.${unrecorded}`,
      `Look at the changes of ${source} for a Tool that took its place.`,
    ),
    source_disabled: words(
      'enabled',
      'The Source is enabled',
      'Its Checks run.',
      `${source} is disabled.`,
      `Enable ${source}.`,
    ),
    calls_blocked: words(
      'calls_allowed',
      'Calls are allowed',
      `${source} allows calls.`,
      `${source} blocks calls.`,
      `Allow calls to ${source}.`,
    ),
    catalog_expired: words(
      'catalog_fresh',
      'The catalog is active',
      failure
        ? `${lastSuccess} Checks have failed since, so a Call may too. ${failure.message}`
        : lastSuccess,
      `${lastSuccess} ${failure?.message ?? whenExpired}`,
      failure?.next_step ?? toRenew,
    ),
    awaiting_review: words(
      'approved',
      'The definition is approved',
      route?.source.options.review_changes
        ? 'This exact definition is approved.'
        : `${source} does not review changes.`,
      'The Tool is new or has changed, and awaits review.',
      `Review the change in ${source}, and approve it.`,
    ),
    incompatible: words(
      'compatible',
      'The Tool is compatible',
      ...compatibilityWords(asked, moment),
    ),
    too_many_arguments: words(
      'argument_count',
      'The arguments are few enough',
      `Depends on the Call: at most ${LIMITS.argumentProperties}.`,
    ),
    secret_in_arguments: words(
      'safety_check',
      'The arguments hold no secret',
      "Depends on the Call: no Toolwatch token, and no other Source's credential.",
    ),
    paused: words(
      'not_paused',
      'The Tool is not paused',
      'No run of failures has paused it.',
      'Three failures in a row have paused it for 30 seconds.',
      `Wait, or lift the pause with Restart or Check now on ${source}.`,
    ),
  }
}

function hostStep(host: string, running: boolean): WhyStep {
  return {
    name: 'host_running',
    label: 'The Tool Host is running',
    ok: running,
    detail: `The program that hosts ${host} is ${running ? 'connected' : 'not running'}.`,
    fix: running ? null : 'Start that program. It finds Toolwatch by itself.',
    rule_ids: [],
  }
}

/** The Call path's own steps, each with its verdict. Those that have nothing to judge are left out. */
export function explainSteps(asked: Asked, moment: Moment): WhyStep[] {
  const { facts, route, hostStopped } = moment
  const words = wordings(asked, moment)
  const steps = ADMISSION.flatMap(({ reason, passes }) => {
    const wording = words[reason]
    const aboutDefinition = reason === 'awaiting_review' || reason === 'incompatible'
    if (
      !wording ||
      (!facts.known && reason !== 'unknown_tool') ||
      (!facts.inCatalog && aboutDefinition)
    )
      return []
    const ok = passes(facts)
    const { name, label, yes, no, fix, ruleIds = [] } = wording
    return [{ name, label, ok, detail: ok ? yes : no, fix: ok ? null : fix, rule_ids: ruleIds }]
  })
  return route?.source.kind === 'sdk'
    ? [...steps, hostStep(route.source.name, !hostStopped)]
    : steps
}
