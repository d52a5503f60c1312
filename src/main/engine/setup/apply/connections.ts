import type { Target } from '../../../../shared/contract/target.ts'
import { fieldsIn } from '../../../../shared/targets/fields.ts'
import { maskedTarget, secrecyOf } from '../../../../shared/targets/lift.ts'
import { secretNamesIn } from '../../../../shared/targets/placeholders.ts'
import { counted, listed } from '../../../../shared/text.ts'
import { targetLines } from '../../../../shared/words/apply.ts'
import { folded } from '../../tenant/names.ts'
import { defaultOptions, type SourceRecord } from '../../tenant/sources/source.ts'
import type { SourceWrite } from '../../tenant/sources/sources.ts'
import { sameSignIn, SIGN_IN } from '../../tenant/sources/target-secrets.ts'
import { secretPlaces } from '../../upstream/targets/secret-places.ts'
import { noteAsked } from '../clients/exported/asked.ts'
import { sortedSet } from '../clients/exported/home.ts'
import { differingOptions } from '../clients/exported/read.ts'
import { reviewOf, startReview } from '../clients/exported/review.ts'
import type { Match } from './match.ts'
import { type Part, type Planning, shift, type Step } from './part.ts'

export interface ConnectionStep extends Step {
  save: SourceWrite
}

/** Of a command only credentials are masked: nobody can agree to run what they cannot read. */
function shown(target: Target): Target {
  const doubtful = fieldsIn(target).filter(
    (it) => target.type === 'stdio' && secrecyOf(it.text, it) === 'doubtful',
  )
  const readable = [...(target.plain_values ?? []), ...doubtful.map(({ text }) => text)]
  const { plain_values: _, ...masked } = maskedTarget({ ...target, plain_values: readable })
  return masked
}

function targetDetails({ deps, home }: Planning, { source, lifted, options }: Match): string[] {
  if (!source.target || !lifted) return []
  const [before, after] = [source.target, lifted.target].map(
    (target) => new Map(Object.entries(home.settled(target, options.follow_client))),
  )
  const changed = sortedSet([...(before?.keys() ?? []), ...(after?.keys() ?? [])]).filter(
    (key) => !home.same(before?.get(key), after?.get(key)),
  )
  const [was, is] = [source.target, lifted.target].map((it) => targetLines(shown(it))[0])
  const staying = secretNamesIn(lifted.target)
  const lost = [...secretPlaces(source.target)].filter(([name]) => !staying.includes(name))
  const signsOut =
    deps.secrets.names(source.id).includes(SIGN_IN) && !sameSignIn(source.target, lifted.target)
  return [
    `Changes its ${listed(changed.includes('type') ? ['type'] : changed)}`,
    was !== is && `Was: ${was}`,
    before?.get('sandbox') && !after?.get('sandbox') && 'Takes it out of its sandbox',
    lost.length > 0 && `Deletes what is stored for: ${lost.map(([, place]) => place).join(', ')}`,
    signsOut && 'Signs out',
  ].filter((detail) => typeof detail === 'string')
}

/** An export can start a review and approve definitions. It takes back no approval given here. */
function reviewPart(
  { deps: { approvals } }: Planning,
  match: Match,
): Pick<Step, 'write'> & { details: string[] } {
  const { entry, options, source } = match
  if (!options.review_changes) return { details: [] }
  const review = reviewOf(entry)
  const { approved } = review
  const approve = (): void =>
    approved && approvals.approve(source, approvals.awaitingAmong(source, approved))
  const start = (): void => {
    startReview(approvals, source, review)
    approve()
  }
  if (source.status !== 'live' || !source.options.review_changes)
    return { details: [], write: start }
  if (!approved) return { details: [] }
  if (!source.observed) {
    const [now, wanted] = [approvals.imported.of(source), approved].map((it) =>
      String(it && sortedSet([...it.tools, ...(it.items ?? [])])),
    )
    if (now === wanted) return { details: [] }
    return { details: ['Changes which definitions its first Check approves'], write: start }
  }
  const names = approvals.awaitingAmong(source, approved).map((it) => it.nativeName || it.type)
  if (names.length === 0) return { details: [] }
  return {
    details: [`Approves ${counted(names.length, 'definition')}: ${names.join(', ')}`],
    write: approve,
  }
}

function saving(planning: Planning, match: Match): ConnectionStep[] {
  const { entry, options, source, lifted } = match
  const isNew = source.status !== 'live'
  const now = isNew ? defaultOptions(match.target) : source.options
  const review = reviewPart(planning, match)
  const details = [
    ...(isNew ? [] : shift('name', source.name, entry.name)),
    ...targetDetails(planning, match),
    ...differingOptions(now, options).flatMap((key) =>
      isNew ? [`${key}: ${JSON.stringify(options[key])}`] : shift(key, now[key], options[key]),
    ),
    ...review.details,
  ]
  if (!isNew && details.length === 0) return []
  return [
    {
      change: {
        kind: 'connection',
        action: isNew ? 'add' : 'update',
        name: entry.name,
        details,
        target: shown(match.target),
      },
      id: isNew ? null : source.id,
      save: { source, settings: { name: entry.name, status: 'live', options }, target: lifted },
      write() {
        noteAsked(planning.deps.settings, source.id, match.wanted, match.target)
        review.write?.()
      },
    },
  ]
}

function removing({ deps }: Planning, source: SourceRecord): ConnectionStep {
  const holders = sortedSet(deps.agents.holding(source).map(({ name }) => name))
  const details = [
    holders.length > 0 && `It is assigned to ${listed(holders)}`,
    deps.secrets.names(source.id).length > 0 && 'Deletes its stored secrets',
  ].filter((detail) => detail !== false)
  return {
    change: { kind: 'connection', action: 'remove', name: source.name, details },
    id: source.id,
    save: { source, settings: { status: 'deleted' }, target: null },
  }
}

/** A Tool Host is in no export, so none is ever removed. */
export function planConnections(planning: Planning): Part<ConnectionStep> {
  const { deps, matches, prune } = planning
  const others = deps.sources.live().filter((it) => it.target && !matches.has(folded(it.name)))
  return {
    steps: [
      ...[...matches.values()].flatMap((match) => saving(planning, match)),
      ...(prune ? others.map((source) => removing(planning, source)) : []),
    ],
    kept: prune
      ? []
      : others.map(({ name }) => ({ kind: 'connection', name, reason: 'not_pruned' })),
  }
}
