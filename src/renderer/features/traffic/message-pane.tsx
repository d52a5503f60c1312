import { Anchor, Text } from '@mantine/core'
import { useHotkeys } from '@mantine/hooks'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { TrafficMessage } from '../../../shared/contract/traffic.ts'
import { formatDuration } from '../../../shared/words/durations.ts'
import {
  CUT,
  formatSize,
  headerLines,
  isOfGoodHandshake,
  trafficText,
  trafficTitle,
} from '../../../shared/words/traffic.ts'
import { CopyButton } from '../../components/copy.tsx'
import { formatFullTime } from '../../components/format.ts'
import { CodeBlock } from '../../components/json/code-block.tsx'
import { Facts } from '../../components/page.tsx'
import { Pane, PaneBody } from '../../components/split.tsx'
import { QueryView } from '../../components/states.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useEngine } from '../../services/engine.ts'
import { routeTo } from '../../services/route.ts'
import type { SessionFilter } from './filters.ts'
import { statusOf } from './traffic-table.tsx'
import classes from './traffic.module.css'

interface MessagePaneProps {
  /** As the list had it, without its texts. */
  listed: TrafficMessage
  onSession: (session: SessionFilter) => void
  onClose: () => void
}

function Part(part: { title: string; text: string | null; bytes?: number | null }): ReactNode {
  const { title, text, bytes } = part
  if (!text) return null
  return (
    <section aria-label={title} className={classes.part}>
      <h3>
        {title} {bytes ? <span className={classes.faint}>{formatSize(bytes)}</span> : null}
      </h3>
      <CodeBlock text={text} isJson={text.startsWith('{')} />
    </section>
  )
}

function Texts({ message }: { message: TrafficMessage }): ReactNode {
  const { text, reply, http_method, http_status, state } = message
  const asked = [`${http_method} ${message.http_url}`, ...headerLines(message.request_headers)]
  const answered = [`HTTP ${http_status}`, ...headerLines(message.response_headers)]
  const isWithheld = text === null && reply === null && message.bytes > 0
  return (
    <>
      {isWithheld && <Text c="dimmed">Its text was not stored, as payloads were not.</Text>}
      {message.cut && <Text c="dimmed">{CUT}</Text>}
      <Part title={state === null ? 'Message' : 'Request'} text={text} bytes={message.bytes} />
      <Part title="Reply" text={reply} bytes={message.reply_bytes} />
      <Part title="HTTP request" text={http_method && asked.join('\n')} />
      <Part title="HTTP response" text={http_status === null ? null : answered.join('\n')} />
    </>
  )
}

function factsOf(message: TrafficMessage, onSession: () => void): Record<string, ReactNode> {
  const { state, duration_ms, revision, call_id } = message
  return {
    Status: state && statusOf(message),
    Time: formatFullTime(message.at),
    Duration: duration_ms === null ? null : formatDuration(duration_ms),
    Session: (
      <Anchor component="button" inherit title="Show only this session" onClick={onSession}>
        <Untrusted text={message.session} /> {message.session_id}
      </Anchor>
    ),
    Revision: revision && <Untrusted text={revision} />,
    Call: call_id && (
      <Anchor component={Link} inherit to={routeTo('/tasks', { view: 'calls', call: call_id })}>
        {call_id}
      </Anchor>
    ),
  }
}

export function MessagePane({ listed, onSession, onClose }: MessagePaneProps): ReactNode {
  const wanted = { source: listed.source_id, id: listed.id }
  const first = useEngine('traffic.get', wanted, ['sources'])
  // A message that is settled never changes, so its texts are not read again and again.
  const isWaiting = first.data?.message?.state === 'waiting'
  const live = useEngine('traffic.get', wanted, ['wire'], { enabled: isWaiting })
  const whole = live.data?.message ?? first.data?.message
  const message = whole ?? listed
  useHotkeys([['Escape', onClose]])
  return (
    <Pane
      label="Message"
      title={<Untrusted text={trafficTitle(message)} />}
      action={whole && <CopyButton label="the whole message" value={trafficText(whole)} />}
      onClose={onClose}
    >
      <PaneBody key={message.id}>
        {message.problem && (
          <div className={isOfGoodHandshake(message) ? undefined : classes.problem}>
            <Untrusted text={message.problem} block />
          </div>
        )}
        <QueryView query={first}>
          {() =>
            whole ? (
              <Texts message={whole} />
            ) : (
              <Text c="dimmed">This message has made room for newer ones.</Text>
            )
          }
        </QueryView>
        <Facts facts={factsOf(message, () => onSession(message))} />
      </PaneBody>
    </Pane>
  )
}
