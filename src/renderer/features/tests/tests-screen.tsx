import { CloseButton } from '@mantine/core'
import { IconCircleCheck, IconCircleX, IconFileText } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import { Page } from '../../components/page.tsx'
import { PathButton } from '../../components/path-button.tsx'
import { QueryView } from '../../components/states.tsx'
import { useAction, useEngine } from '../../services/engine.ts'
import { navigate, useFilters } from '../../services/route.ts'
import { FileView } from './file-view.tsx'
import { testsRoute, useFileRuns, useRunner } from './runs.ts'
import classes from './tests.module.css'

interface FileLinkProps {
  file: string
  isShown: boolean
  /** In place of its folder. */
  under?: string
  onForget?: () => void
}

function LastRun({ file }: { file: string }): ReactNode {
  const results = [...useFileRuns(file).results.values()]
  if (results.length === 0) return <IconFileText size={16} />
  return results.every(({ ok }) => ok) ? (
    <IconCircleCheck size={16} color="var(--mantine-color-green-text)" aria-label="Passed" />
  ) : (
    <IconCircleX size={16} color="var(--mantine-color-red-text)" aria-label="Failed" />
  )
}

function FileLink({ file, isShown, under, onForget }: FileLinkProps): ReactNode {
  const [name, folder] = file.split(/[/\\]/).toReversed()
  return (
    <li>
      <Link to={testsRoute(file)} title={file} aria-current={isShown ? 'page' : undefined}>
        <LastRun file={file} />
        <span>
          <bdi>{name}</bdi>
          <small>{under ?? folder}</small>
        </span>
      </Link>
      {onForget && (
        <CloseButton
          size="sm"
          aria-label={`Take ${name} off this list`}
          title="Take it off this list. The file stays."
          onClick={onForget}
        />
      )}
    </li>
  )
}

function Files({ files, example }: { files: string[]; example: string }): ReactNode {
  const [route, setFilters] = useFilters()
  const runner = useRunner()
  const shown = route.file ?? files[0] ?? example
  const forget = useAction('tests.forget', {
    onSuccess(_, { file }) {
      void runner.refreshRecent()
      if (file === shown) setFilters({ file: null }, { replace: true })
    },
  })
  // By name, since a run would move its file to the top, under the pointer.
  const own = [...new Set([...files, shown])].filter((file) => file !== example).toSorted()
  return (
    <div className={classes.screen}>
      <nav className={classes.files} aria-label="Test files">
        <ul>
          {own.map((file) => (
            <FileLink
              key={file}
              file={file}
              isShown={file === shown}
              onForget={() => forget.mutate({ file })}
            />
          ))}
          <FileLink file={example} under="The example server" isShown={shown === example} />
        </ul>
        {own.length === 0 && (
          <p>
            Open a test file, or choose Save as test on a Call or a Task in{' '}
            <Link to="/tasks?view=tasks">Tasks</Link>.
          </p>
        )}
      </nav>
      <FileView key={shown} file={shown} />
    </div>
  )
}

export function TestsScreen(): ReactNode {
  const open = (
    <PathButton kind="file" title="Open a test file" onChoose={(it) => navigate(testsRoute(it))}>
      Open a file…
    </PathButton>
  )
  return (
    <Page title="Tests" actions={open}>
      <QueryView query={useEngine('tests.recent', {}, ['settings'])}>
        {(recent) => <Files {...recent} />}
      </QueryView>
    </Page>
  )
}
