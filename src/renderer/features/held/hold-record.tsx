import type { ReactNode } from 'react'
import { useStore } from 'zustand'
import type { RecordedHold } from '../../../shared/contract/held.ts'
import { formatDuration } from '../../../shared/words/durations.ts'
import { heldRoute } from '../../../shared/words/held-summary.ts'
import { HOLD_STATE } from '../../../shared/words/held.ts'
import { TextLink } from '../../components/link.tsx'
import { Notice } from '../../components/notice.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { RuleLinks } from '../rules/rule-links.tsx'
import { useNotes } from './notes.ts'

/** What a Call's facts say of its having been held. */
export function holdFacts(id: string, hold: RecordedHold): Record<string, ReactNode> {
  const { state, rule_ids, waited_ms, note } = hold
  return {
    'Held by': <RuleLinks ids={rule_ids} />,
    Answer:
      state === 'waiting' ? (
        <TextLink to={heldRoute(id)}>Allow or decline it</TextLink>
      ) : (
        `${HOLD_STATE[state]}${waited_ms === null ? '' : `, after ${formatDuration(waited_ms)}`}`
      ),
    'Note to the Agent': note ? <Untrusted block text={note} /> : null,
  }
}

/** For a place whose answers went with the Call, while a note was being typed there. */
export function UnsentNote({ callId }: { callId: string }): ReactNode {
  const text = useStore(useNotes(), (notes) => notes[callId]?.text)
  return (
    text !== undefined && (
      <Notice tone="gray" title="Your note was not sent">
        <Untrusted block text={text} />
      </Notice>
    )
  )
}
