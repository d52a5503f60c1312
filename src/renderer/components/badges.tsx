import {
  IconAlertCircle,
  IconAlertTriangle,
  IconBan,
  IconCircleCheck,
  IconCircleDashed,
  IconCircleMinus,
  IconCircleX,
  IconClockX,
  IconEye,
  IconHandStop,
  IconHelpCircle,
  IconLock,
  IconPlayerPause,
  IconPlug,
  IconProgress,
  IconShieldX,
  IconTrash,
} from '@tabler/icons-react'
import type { Icon } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import type { Source } from '../../shared/contract/sources.ts'
import type { Freshness, Outcome } from '../../shared/domain.ts'
import { FAILING, FRESHNESS, OUTCOME, POLICY, policyOf } from '../../shared/explanations.ts'
import type { Explanation, Policy } from '../../shared/explanations.ts'
import { TOOL_STATE, type ToolState } from '../../shared/tool-states.ts'
import { HELD } from '../../shared/words/held-summary.ts'
import { NEEDS_CLIENT, waitsForClient } from '../../shared/words/sessions.ts'
import classes from './badges.module.css'

export type Tone = 'gray' | 'blue' | 'green' | 'yellow' | 'orange' | 'red'

interface Look {
  tone: Tone
  icon?: Icon
}

/** A state in words, with a shape and a colour to find it by. */
export function Tag({
  tone,
  icon: Icon,
  title,
  children,
}: Look & { title?: string; children: ReactNode }): ReactNode {
  return (
    <span
      className={classes.tag}
      title={title}
      style={{
        color: `var(--mantine-color-${tone}-text)`,
        background: `var(--mantine-color-${tone}-light)`,
      }}
    >
      {Icon && <Icon size={13} />}
      <span>{children}</span>
    </span>
  )
}

function Explained({ look, words }: { look: Look; words: Explanation }): ReactNode {
  return (
    <Tag {...look} title={`${words.meaning}\n${words.nextStep}`}>
      {words.label}
    </Tag>
  )
}

const FRESHNESS_LOOKS: Record<Freshness, Look> = {
  not_observed: { tone: 'gray', icon: IconCircleDashed },
  active: { tone: 'green', icon: IconCircleCheck },
  no_tools_reported: { tone: 'yellow', icon: IconCircleMinus },
  expired: { tone: 'red', icon: IconClockX },
}

/** A state, and Failing beside it. */
function WithFailing({ look, words }: { look: Look; words: Explanation }): ReactNode {
  return (
    <span className={classes.pair}>
      <Explained look={notGreen(look)} words={words} />
      <Explained look={{ tone: 'red', icon: IconAlertCircle }} words={FAILING} />
    </span>
  )
}

function notGreen(look: Look): Look {
  return look.tone === 'green' ? { ...look, tone: 'gray' } : look
}

export function NeedsClientBadge(): ReactNode {
  return <Explained look={FRESHNESS_LOOKS.not_observed} words={NEEDS_CLIENT} />
}

/** Freshness, and whether Checks are failing. Only a Source that can take Calls is green. */
export function SourceState({ source }: { source: Source }): ReactNode {
  if (waitsForClient(source)) return <NeedsClientBadge />
  const look = FRESHNESS_LOOKS[source.freshness]
  const words = FRESHNESS[source.freshness]
  if (source.failing_since !== null) return <WithFailing look={look} words={words} />
  return <Explained look={policyOf(source) === 'allowing' ? look : notGreen(look)} words={words} />
}

const POLICY_LOOKS: Record<Exclude<Policy, 'allowing'>, Look> = {
  blocking: { tone: 'yellow', icon: IconBan },
  disabled: { tone: 'gray', icon: IconPlayerPause },
  deleted: { tone: 'gray', icon: IconTrash },
}

/** The usual policy is plain text, so that the others stand out. */
export function PolicyBadge({ policy }: { policy: Policy }): ReactNode {
  if (policy === 'allowing') return POLICY[policy].label
  return <Explained look={POLICY_LOOKS[policy]} words={POLICY[policy]} />
}

const TOOL_LOOKS: Record<ToolState, Look> = {
  ...POLICY_LOOKS,
  active: FRESHNESS_LOOKS.active,
  expired: FRESHNESS_LOOKS.expired,
  incompatible: { tone: 'yellow', icon: IconAlertTriangle },
  awaiting_review: { tone: 'blue', icon: IconEye },
  source_only: { tone: 'blue', icon: IconPlug },
}

/** `failing` is about its Source, and is shown only where the Tool would otherwise look well. */
export function ToolStateBadge({
  state,
  failing,
}: {
  state: ToolState
  failing: boolean
}): ReactNode {
  const Badge = failing && state === 'active' ? WithFailing : Explained
  return <Badge look={TOOL_LOOKS[state]} words={TOOL_STATE[state]} />
}

const OUTCOME_LOOKS: Record<Outcome, Look> = {
  succeeded: { tone: 'green', icon: IconCircleCheck },
  failed: { tone: 'red', icon: IconCircleX },
  outcome_unknown: { tone: 'orange', icon: IconHelpCircle },
  blocked: { tone: 'yellow', icon: IconBan },
  denied: { tone: 'yellow', icon: IconLock },
  unsupported: { tone: 'yellow', icon: IconAlertTriangle },
  cancelled_before_send: { tone: 'gray', icon: IconCircleMinus },
  other: { tone: 'gray', icon: IconCircleDashed },
  safety_blocked: { tone: 'red', icon: IconShieldX },
}

export function HeldBadge(): ReactNode {
  return (
    <Tag tone="yellow" icon={IconHandStop} title={HELD}>
      Held
    </Tag>
  )
}

/** A null `outcome` is a Call that still runs. */
export function OutcomeBadge({ outcome }: { outcome: Outcome | null }): ReactNode {
  if (outcome) return <Explained look={OUTCOME_LOOKS[outcome]} words={OUTCOME[outcome]} />
  return (
    <Tag tone="blue" icon={IconProgress}>
      Running
    </Tag>
  )
}
