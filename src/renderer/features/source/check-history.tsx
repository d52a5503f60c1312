import { Switch, Text } from '@mantine/core'
import { IconCircleCheck, IconCircleX, IconHistory } from '@tabler/icons-react'
import { useState } from 'react'
import type { ReactNode } from 'react'
import type { PastCheck } from '../../../shared/contract/timeline.ts'
import { counted } from '../../../shared/text.ts'
import { formatDuration } from '../../../shared/words/durations.ts'
import { usePagedRows } from '../../app/paged-rows.ts'
import { Tag } from '../../components/badges.tsx'
import { DataTable } from '../../components/data-table.tsx'
import type { Column } from '../../components/data-table.tsx'
import { Toolbar } from '../../components/page.tsx'
import { Empty, QueryView } from '../../components/states.tsx'
import { Time } from '../../components/time.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useFilters } from '../../services/route.ts'
import { CheckResult, foundBy } from '../connection/check-result.tsx'
import classes from './source.module.css'

const COLUMNS: Column<PastCheck>[] = [
  { header: 'Finished', width: 150, cell: (check) => <Time at={check.finished_at} /> },
  {
    header: 'Result',
    width: 136,
    cell: ({ failure }) =>
      failure ? (
        <Tag tone="red" icon={IconCircleX}>
          Failed: {failure.stage}
        </Tag>
      ) : (
        <Tag tone="green" icon={IconCircleCheck}>
          Succeeded
        </Tag>
      ),
  },
  {
    header: 'Detail',
    cell: (check) => <Untrusted text={check.failure?.message ?? foundBy(check)} />,
  },
  {
    header: 'Duration',
    width: 80,
    align: 'right',
    cell: (check) => formatDuration(check.duration_ms),
  },
]

export function CheckHistory({ source }: { source: string }): ReactNode {
  const [{ failed }, setFilters] = useFilters()
  const [chosen, setChosen] = useState<PastCheck>()
  const only_failed = failed !== undefined
  const { query, rows } = usePagedRows(
    'timeline.checks',
    { source, only_failed },
    ['sources'],
    ({ checks, total }) => ({ rows: checks, total }),
  )
  return (
    <>
      <Toolbar>
        <Switch
          label="Only failures"
          checked={only_failed}
          onChange={() => setFilters({ failed: only_failed ? undefined : '1' })}
        />
        <Text c="dimmed" ml="auto">
          {query.isSuccess && `${counted(rows.length, 'Check')} on record`}
        </Text>
      </Toolbar>
      <QueryView query={query}>
        {() =>
          rows.length === 0 ? (
            <Empty icon={IconHistory} title={only_failed ? 'No Check has failed' : 'No Checks yet'}>
              An enabled Source is checked about every 5 minutes. Check now starts one at once.
            </Empty>
          ) : (
            <DataTable
              label="Checks"
              columns={COLUMNS}
              rows={rows}
              rowKey={({ id }) => String(id)}
              selectedKey={chosen && String(chosen.id)}
              onSelect={setChosen}
            />
          )
        }
      </QueryView>
      {chosen && (
        <div className={classes.checkDetail}>
          <CheckResult check={chosen} />
        </div>
      )}
    </>
  )
}
