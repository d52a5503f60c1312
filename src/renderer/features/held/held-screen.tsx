import { Button } from '@mantine/core'
import { IconHandStop } from '@tabler/icons-react'
import { type ReactNode, useEffect, useState } from 'react'
import { Link } from 'wouter'
import { useStore } from 'zustand'
import type { HeldSummary } from '../../../shared/contract/held.ts'
import { heldRoute } from '../../../shared/words/held-summary.ts'
import { DataTable } from '../../components/data-table.tsx'
import { shortcutLabel } from '../../components/format.ts'
import { Page } from '../../components/page.tsx'
import { Empty, QueryView } from '../../components/states.tsx'
import { TimeLeft } from '../../components/time.tsx'
import { TWO_LINE_ROW, TwoLines } from '../../components/two-lines.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useHeldCalls } from '../../services/reads.ts'
import { useFilters } from '../../services/route.ts'
import { HeldPane } from './held-pane.tsx'
import { useNotes } from './notes.ts'
import classes from './held.module.css'

/**
 * The Calls that have been held while the screen was open, after those with a note that was not
 * sent. Rows are only added, at the end, so that none moves.
 */
function useRows(waiting: readonly HeldSummary[]): HeldSummary[] {
  const notes = useNotes()
  const [rows, setRows] = useState(() =>
    Object.values(notes.getState()).flatMap((note) =>
      note && !waiting.some(({ id }) => id === note.call.id) ? note.call : [],
    ),
  )
  const known = new Set(rows.map(({ id }) => id))
  const arrived = waiting.filter(({ id }) => !known.has(id))
  if (arrived.length > 0) setRows([...rows, ...arrived])
  return rows
}

function Row({ call }: { call: HeldSummary }): ReactNode {
  const waiting = useHeldCalls().data?.calls.find(({ id }) => id === call.id)
  const hasNote = useStore(useNotes(), (notes) => notes[call.id] !== undefined)
  const ended = hasNote ? 'Note not sent' : 'No longer held'
  return (
    <TwoLines
      under={
        <>
          {waiting ? <TimeLeft until={waiting.expires_at} /> : ended} ·{' '}
          <Untrusted text={call.agent_name} />
        </>
      }
    >
      <span className={waiting ? undefined : classes.quiet}>
        <Untrusted mono text={call.native_tool_name} />
      </span>
    </TwoLines>
  )
}

const COLUMNS = [{ header: 'Call', cell: (call: HeldSummary) => <Row call={call} /> }]

function NothingHeld(): ReactNode {
  const rules = (
    <Button component={Link} to="/rules" variant="default">
      Show the rules
    </Button>
  )
  return (
    <Empty icon={IconHandStop} title="No Call is held" action={rules}>
      A Call that a rule asks about waits here for your answer. {shortcutLabel('J')} brings you here
      from any screen.
    </Empty>
  )
}

function Calls({ waiting }: { waiting: readonly HeldSummary[] }): ReactNode {
  const [{ call: id }, setFilters] = useFilters()
  const rows = useRows(waiting)
  // Only the route says which Call is shown, so that none takes another's place unasked.
  const oldest = id === undefined ? waiting[0]?.id : undefined
  useEffect(() => {
    if (oldest !== undefined) setFilters({ call: oldest }, { replace: true })
  }, [oldest, setFilters])
  return (
    <div className={classes.screen}>
      {rows.length > 0 && (
        <div className={classes.list}>
          <DataTable
            label="Held Calls"
            hideHeader
            columns={COLUMNS}
            rows={rows}
            rowHeight={TWO_LINE_ROW}
            rowKey={(call) => call.id}
            selectedKey={id}
            onSelect={(call) => setFilters({ call: call.id }, { replace: true })}
          />
        </div>
      )}
      {id !== undefined && <HeldPane key={id} id={id} listed={rows.find((it) => it.id === id)} />}
      {id === undefined && waiting.length === 0 && <NothingHeld />}
    </div>
  )
}

export function HeldScreen(): ReactNode {
  const query = useHeldCalls()
  const [{ call: id }] = useFilters()
  const calls = query.data?.calls ?? []
  const next = id !== undefined && calls.length > 0 && !calls.some((call) => call.id === id) && (
    <Button
      component={Link}
      to={heldRoute()}
      rightSection={
        <kbd aria-hidden className={classes.keys}>
          {shortcutLabel('J')}
        </kbd>
      }
    >
      Next held Call
    </Button>
  )
  return (
    <Page
      title="Held Calls"
      parent={{ title: 'Rules', to: '/rules' }}
      meta={calls.length > 0 && `${calls.length} waiting`}
      actions={next}
    >
      <QueryView query={query}>{({ calls: waiting }) => <Calls waiting={waiting} />}</QueryView>
    </Page>
  )
}
