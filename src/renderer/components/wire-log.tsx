import { IconArrowsExchange } from '@tabler/icons-react'
import { useState } from 'react'
import type { ReactNode } from 'react'
import type { WireEntry } from '../../shared/contract/sources.ts'
import { shortened } from '../../shared/text.ts'
import { useEngine } from '../services/engine.ts'
import { CopyButton } from './copy.tsx'
import { Empty, QueryView } from './states.tsx'
import { Time } from './time.tsx'
import { Untrusted } from './untrusted.tsx'
import classes from './wire-log.module.css'

const KINDS: Record<WireEntry['kind'], string> = {
  sent: '→ sent',
  received: '← received',
  stderr: 'stderr',
  note: 'note',
}

const PREVIEW_CHARACTERS = 240

/** Every message starts alike, so a one-line preview leaves it out. */
const ENVELOPE = /^\{"jsonrpc":"2\.0",/

interface WireLogProps {
  source: string
  /** Leaves out what came before this RFC 3339 time. */
  since?: string
  only?: WireEntry['kind']
}

/** A Source's recent requests, replies and stderr. It fills a flex column and follows the end. */
export function WireLog({ source, since = '', only }: WireLogProps): ReactNode {
  const query = useEngine('sources.wire', { source }, ['wire'])
  return (
    <QueryView query={query}>
      {({ entries }) => {
        const shown = entries.filter(({ at, kind }) => at >= since && kind === (only ?? kind))
        if (shown.length > 0) return <Entries entries={shown} />
        return (
          <Empty icon={IconArrowsExchange} title="No traffic yet">
            Requests, replies and stderr appear here with the next Check or Call, secrets masked.
          </Empty>
        )
      }}
    </QueryView>
  )
}

function Entries({ entries }: { entries: WireEntry[] }): ReactNode {
  // Keyed by time, so that an open entry stays open while older ones drop off.
  const moments = Map.groupBy(entries, ({ at }) => at)
  return (
    <div role="log" aria-label="Wire log" aria-live="off" className={classes.log}>
      <div className={classes.entries}>
        {[...moments].flatMap(([at, group]) =>
          group.map((entry, nth) => <Entry key={`${at}/${nth}`} {...entry} />),
        )}
      </div>
    </div>
  )
}

function Entry({ at, kind, text }: WireEntry): ReactNode {
  const [open, setOpen] = useState(false)
  return (
    <details className={classes.entry} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <Time at={at} />
        <span data-kind={kind}>{KINDS[kind]}</span>
        <Untrusted text={shortened(text, PREVIEW_CHARACTERS).replace(ENVELOPE, '{')} />
      </summary>
      {open && (
        <div className={classes.full}>
          <Untrusted text={text} block />
          <CopyButton label="message" value={text} />
        </div>
      )}
    </details>
  )
}
