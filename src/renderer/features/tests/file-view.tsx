import { Button, Group, PasswordInput } from '@mantine/core'
import { useHotkeys } from '@mantine/hooks'
import { IconPlayerPlay, IconPlayerStop } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import type { OpenedFile } from '../../../shared/contract/test-files.ts'
import { commandLine, counted } from '../../../shared/text.ts'
import { Tag } from '../../components/badges.tsx'
import { BoxList } from '../../components/box-list.tsx'
import { CopyButton } from '../../components/copy.tsx'
import { shortcutLabel } from '../../components/format.ts'
import { CodeBlock } from '../../components/json/code-block.tsx'
import { Notice } from '../../components/notice.tsx'
import { Facts, PageBody, Section, Toolbar } from '../../components/page.tsx'
import { QueryView } from '../../components/states.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { showFailureOf } from '../../services/toast.ts'
import { useFileRuns, useOpenedFile, useRunner } from './runs.ts'
import { TestRow } from './test-row.tsx'
import classes from './tests.module.css'

function Servers({ servers }: Pick<OpenedFile, 'servers'>): ReactNode {
  return servers.map(({ runs, folder }, at) => (
    <Facts
      key={at}
      facts={{
        [folder === null && /^(?:https?:|\$\{)/.test(runs) ? 'Reaches' : 'Runs']: (
          <Untrusted text={runs} mono block />
        ),
        In: folder && <Untrusted text={folder} mono block />,
      }}
    />
  ))
}

function Variables({ opened: { file, missing_variables } }: { opened: OpenedFile }): ReactNode {
  const { variables } = useFileRuns(file)
  const runner = useRunner()
  if (missing_variables.length === 0) return null
  return (
    <Section
      title="Variables"
      description="The file needs these, and your login shell does not set them. What you type is kept until Toolwatch quits."
    >
      <div className={classes.variables}>
        {missing_variables.map((name) => (
          <PasswordInput
            key={name}
            label={name}
            autoComplete="off"
            value={variables[name] ?? ''}
            onChange={({ currentTarget }) => runner.setVariable(file, name, currentTarget.value)}
          />
        ))}
      </div>
    </Section>
  )
}

function Runnable({ opened }: { opened: OpenedFile }): ReactNode {
  const { file, tests } = opened
  const { results, queue, runId, error } = useFileRuns(file)
  const runner = useRunner()
  useHotkeys([['mod+Enter', () => void runner.run(opened)]], [])
  // A result is of the test that stood there when it ran.
  const shown = tests.map(({ name }, at) =>
    results.get(at)?.name === name ? results.get(at) : undefined,
  )
  const passed = shown.filter((result) => result?.ok).length
  const failed = shown.filter((result) => result?.ok === false).length
  const Icon = runId ? IconPlayerStop : IconPlayerPlay
  return (
    <>
      <Toolbar>
        <Button
          w={92}
          variant={runId ? 'default' : 'filled'}
          leftSection={<Icon size={13} />}
          title={runId ? undefined : shortcutLabel('Enter')}
          onClick={() => showFailureOf('tests', runId ? runner.stop(file) : runner.run(opened))}
        >
          {runId ? 'Stop' : 'Run all'}
        </Button>
        <Group component="output" gap={6} wrap="nowrap" className={classes.quiet}>
          {counted(tests.length, 'test')}
          {passed > 0 && <Tag tone="green">{passed} passed</Tag>}
          {failed > 0 && <Tag tone="red">{failed} failed</Tag>}
        </Group>
        <span className={classes.path} title={file}>
          <bdi>{file}</bdi>
        </span>
        <CopyButton label="the command" value={commandLine('toolwatch', ['test', file])} />
      </Toolbar>
      <PageBody>
        <div className={classes.stack}>
          <Servers servers={opened.servers} />
          {error && <Notice tone="red" title={error} />}
        </div>
        <Variables opened={opened} />
        <BoxList label="Tests">
          {tests.map((_, at) => (
            <TestRow
              key={at}
              opened={opened}
              index={at}
              result={shown[at]}
              turn={queue.indexOf(at)}
            />
          ))}
        </BoxList>
        <Section title="The file" description="Each run reads it afresh.">
          <CodeBlock text={opened.text} />
        </Section>
      </PageBody>
    </>
  )
}

export function FileView({ file }: { file: string }): ReactNode {
  const query = useOpenedFile(file)
  const again = (
    <Button variant="default" onClick={() => void query.refetch()}>
      Read it again
    </Button>
  )
  return (
    <div className={classes.file}>
      <QueryView query={query}>
        {(opened) =>
          opened.problem === null ? (
            <Runnable opened={{ ...opened, file }} />
          ) : (
            <PageBody>
              <Notice tone="red" title="This file cannot be run" action={again}>
                <Untrusted text={opened.problem} block />
              </Notice>
            </PageBody>
          )
        }
      </QueryView>
    </div>
  )
}
