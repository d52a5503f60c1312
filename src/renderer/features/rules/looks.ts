import { type Icon, IconGauge, IconHandStop, IconLock } from '@tabler/icons-react'
import type { RuleAction } from '../../../shared/rules.ts'
import type { Tone } from '../../components/badges.tsx'

interface ActionLook {
  label: string
  tone: Tone
  icon: Icon
  /** Of a Tool whose every Call the rule matches, and of one where that depends on the Call. */
  always: string
  sometimes: string
  meaning: string
}

export const ACTION_LOOKS: Record<RuleAction, ActionLook> = {
  ask: {
    label: 'Ask',
    tone: 'yellow',
    icon: IconHandStop,
    always: 'Asks',
    sometimes: 'May ask',
    meaning: 'The Call waits up to 5 minutes for you to allow or decline it.',
  },
  deny: {
    label: 'Deny',
    tone: 'red',
    icon: IconLock,
    always: 'Denies',
    sometimes: 'May deny',
    meaning: 'Nothing is sent. A Tool that is denied whatever its arguments is not listed.',
  },
  limit: {
    label: 'Limit',
    tone: 'blue',
    icon: IconGauge,
    always: 'Limits',
    sometimes: 'May limit',
    meaning: 'Calls past the limit are blocked, and the Agent is told when to try again.',
  },
}
