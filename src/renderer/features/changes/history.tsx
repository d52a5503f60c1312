import { Box, Button, NativeSelect } from '@mantine/core'
import { IconArrowRight, IconEqual, IconHistory } from '@tabler/icons-react'
import { useState, type ReactNode } from 'react'
import type { Change } from '../../../shared/contract/history.ts'
import type { Output } from '../../../shared/contract/index.ts'
import { counted } from '../../../shared/text.ts'
import { changesIn, changeSummary } from '../../../shared/words/changes.ts'
import { droppedHistory, HISTORY_LIMITED } from '../../../shared/words/history.ts'
import { formatTime } from '../../components/format.ts'
import { Notice } from '../../components/notice.tsx'
import { Toolbar } from '../../components/page.tsx'
import { Empty, QueryView } from '../../components/states.tsx'
import { useEngine } from '../../services/engine.ts'
import { useFilters } from '../../services/route.ts'
import { ChangedTools } from './changed-tools.tsx'
import { ImpactFacts } from './impact.tsx'
import { ToolDiff } from './tool-diff.tsx'
import classes from './changes.module.css'

type Version = Output<'history.versions'>['versions'][number]

interface Pair {
  source: string
  from: number
  to: number
}

const PAGE = 50

function labelOf({ id, at, changes, tool_count }: Version): string {
  const summary = changes ? changeSummary(changes) : counted(tool_count, 'Tool')
  return `#${id} · ${formatTime(at, 'minute')} · ${changes?.breaking ? 'Breaking: ' : ''}${summary}`
}

export function History({ source, views }: { source: string; views: ReactNode }): ReactNode {
  const [filters, setFilters] = useFilters()
  const [limit, setLimit] = useState(PAGE)
  const history = useEngine('history.versions', { source, limit }, ['catalog'], {
    keepPrevious: true,
  })
  const { versions = [], total = 0, dropped_before } = history.data ?? {}
  const to = Number(filters.to) || versions[0]?.id
  const from = Number(filters.from) || versions.find(({ id }) => id < (to ?? 0))?.id
  const options = versions.map((version) => ({
    value: String(version.id),
    label: labelOf(version),
  }))
  const picker = (label: string, id: number | undefined, pick: (id: string) => void): ReactNode => (
    <NativeSelect
      aria-label={label}
      size="xs"
      className={classes.version}
      value={id ?? ''}
      data={
        versions.some((each) => each.id === id)
          ? options
          : [...options, { value: String(id ?? ''), label: id ? `#${id}` : 'No earlier version' }]
      }
      onChange={(event) => pick(event.currentTarget.value)}
    />
  )

  return (
    <>
      {(views || total > 1) && (
        <Toolbar>
          {views}
          {total > 1 && (
            <>
              {picker('Earlier version', from, (id) => setFilters({ from: id, to: String(to) }))}
              <IconArrowRight size={14} />
              {picker('Later version', to, (id) => setFilters({ from: null, to: id }))}
            </>
          )}
          {total > versions.length && (
            <Button size="xs" variant="subtle" onClick={() => setLimit(limit * 4)}>
              List older versions
            </Button>
          )}
        </Toolbar>
      )}
      {dropped_before && (
        <Box px="lg" py="xs">
          <Notice tone="gray" title={HISTORY_LIMITED}>
            {droppedHistory(formatTime(dropped_before, 'minute'))}
          </Notice>
        </Box>
      )}
      <QueryView query={history}>
        {() =>
          from && to ? (
            <Comparison source={source} from={from} to={to} />
          ) : (
            <NoChanges total={total} />
          )
        }
      </QueryView>
    </>
  )
}

function NoChanges({ total }: { total: number }): ReactNode {
  return (
    <Empty icon={IconHistory} title={total > 1 ? 'The oldest version kept' : 'No changes yet'}>
      {total > 1
        ? 'Choose another version to compare it with.'
        : 'When a Check finds that the catalog has changed, the two versions are compared here.'}
    </Empty>
  )
}

function Comparison(pair: Pair): ReactNode {
  return (
    <QueryView query={useEngine('history.diff', pair, [])}>
      {(diff) =>
        diff.tools.length + diff.items.length === 0 ? (
          <Empty icon={IconEqual} title="No differences">
            These two versions hold the same definitions.
          </Empty>
        ) : (
          <>
            <ImpactFacts {...pair} />
            <ChangedTools label="Changes" tools={changesIn(diff)}>
              {(tool) => <VersionDiff pair={pair} tool={tool} />}
            </ChangedTools>
          </>
        )
      }
    </QueryView>
  )
}

function VersionDiff({ pair, tool }: { pair: Pair; tool: Change }): ReactNode {
  const { type, name } = tool
  const sides = useEngine('history.definitions', { ...pair, type, name }, [])
  return (
    <ToolDiff tool={tool} sides={sides} titles={[`Version #${pair.from}`, `Version #${pair.to}`]} />
  )
}
