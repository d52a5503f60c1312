import { ActionIcon, Group, Loader, Text } from '@mantine/core'
import { IconCircleCheck, IconCircleDashed, IconCircleX, IconPlayerPlay } from '@tabler/icons-react'
import { lazy, type ReactNode, Suspense } from 'react'
import type { OpenedFile, TestFailure, TestResult } from '../../../shared/contract/test-files.ts'
import { revealed } from '../../../shared/invisible.ts'
import { formatDuration } from '../../../shared/words/durations.ts'
import { CodeBlock } from '../../components/json/code-block.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useFileRuns, useRunner } from './runs.ts'
import { ToPlayground } from './to-playground.tsx'
import classes from './tests.module.css'

const SideBySide = lazy(async () => ({
  default: (await import('../changes/side-by-side.tsx')).SideBySide,
}))

interface TestRowProps {
  opened: OpenedFile
  index: number
  result: TestResult | undefined
  /** 0 while it runs, more while it waits, and else -1. */
  turn: number
}

function State({ result, turn }: Pick<TestRowProps, 'result' | 'turn'>): ReactNode {
  if (turn === 0) return <Loader size={16} role="img" aria-label="Running" />
  const [Icon, tone, label] = !result
    ? [IconCircleDashed, 'gray', turn > 0 ? 'Waiting' : 'Not run']
    : result.ok
      ? [IconCircleCheck, 'green', 'Passed']
      : [IconCircleX, 'red', 'Failed']
  return (
    <Icon size={16} role="img" aria-label={label} color={`var(--mantine-color-${tone}-text)`} />
  )
}

function Failure({
  failure: { line, message, expected, got },
}: {
  failure: TestFailure
}): ReactNode {
  return (
    <div className={`${classes.stack} ${classes.difference}`}>
      <Group gap="xs" align="start" wrap="nowrap">
        <span className={classes.line}>Line {line}</span>
        <Untrusted text={message} block />
      </Group>
      {got !== null && (
        <Suspense>
          <SideBySide
            before={expected && revealed(expected)}
            after={revealed(got)}
            titles={['Expected', 'Got']}
          />
        </Suspense>
      )}
    </div>
  )
}

export function TestRow({ opened, index, result, turn }: TestRowProps): ReactNode {
  const runner = useRunner()
  const { runId } = useFileRuns(opened.file)
  const { name = '', steps = [] } = opened.tests[index] ?? {}
  const failed = result?.failed_step
  return (
    <li>
      <div className={classes.test}>
        <State result={result} turn={turn} />
        <div>
          <Text fw={500}>
            <Untrusted text={name} />
          </Text>
          <ol className={classes.steps} aria-label="Steps">
            {steps.map((step, at) => (
              <li key={at} data-failed={at === failed?.index}>
                <Untrusted text={step.name} mono />
              </li>
            ))}
          </ol>
        </div>
        <span className={classes.quiet}>{result && formatDuration(result.duration_ms)}</span>
        <ActionIcon
          size="sm"
          aria-label={`Run ${name}`}
          title="Run this test"
          aria-disabled={runId !== undefined}
          onClick={() => void runner.run(opened, index)}
        >
          <IconPlayerPlay size={14} />
        </ActionIcon>
      </div>
      {failed && (
        <div className={classes.failure}>
          <Group justify="space-between" wrap="nowrap">
            <Text fw={500} c="red">
              <Untrusted text={`Failed at ${result.failures[0]?.step}`} />
            </Text>
            {failed.request && (
              <ToPlayground
                opened={opened}
                test={index}
                step={failed.index}
                request={failed.request}
              />
            )}
          </Group>
          {result.failures.map((failure, at) => (
            <Failure key={at} failure={failure} />
          ))}
          {result.stderr && (
            <div className={classes.stack}>
              <span className={classes.quiet}>stderr</span>
              <CodeBlock text={revealed(result.stderr)} />
            </div>
          )}
        </div>
      )}
    </li>
  )
}
