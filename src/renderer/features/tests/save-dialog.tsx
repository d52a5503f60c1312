import { Button, Group, NativeSelect, SegmentedControl, Text, TextInput } from '@mantine/core'
import { useDebouncedValue } from '@mantine/hooks'
import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import type { TestDraft } from '../../../shared/contract/test-files.ts'
import { LIMITS } from '../../../shared/limits.ts'
import { counted, listed } from '../../../shared/text.ts'
import { CodeBlock } from '../../components/json/code-block.tsx'
import { ErrorNotice, Notice } from '../../components/notice.tsx'
import { PathButton } from '../../components/path-button.tsx'
import { Loading } from '../../components/states.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useDraft } from '../../services/drafts.ts'
import { engineQuery, useAction } from '../../services/engine.ts'
import { navigate } from '../../services/route.ts'
import { useServices } from '../../services/services.ts'
import { showDone, showFailureOf } from '../../services/toast.ts'
import { testsRoute, useRunner } from './runs.ts'
import classes from './tests.module.css'

export type Recorded = { call: string; task?: undefined } | { call?: undefined; task: string }

const TYPING_MS = 200

function Preview({ draft }: { draft: TestDraft }): ReactNode {
  const flowing = draft.saved.length > 0 ? `, passing on ${listed(draft.saved)}` : ''
  return (
    <>
      {draft.notes.length > 0 && (
        <Notice tone="yellow" title="Before you save">
          <ul className={classes.notes}>
            {draft.notes.map((note) => (
              <li key={note}>
                <Untrusted text={note} block />
              </li>
            ))}
          </ul>
        </Notice>
      )}
      <Text size="xs" c="dimmed">
        {counted(draft.steps, 'step')}
        {flowing}. <code>{'${*}'}</code> stands for what varies between runs.
      </Text>
      <CodeBlock text={draft.yaml} />
    </>
  )
}

export function SaveDialog(props: { recorded: Recorded; onClose: () => void }): ReactNode {
  const { recorded, onClose } = props
  const { invoke, desktop } = useServices()
  const runner = useRunner()
  const [isTask, setIsTask] = useState(false)
  const [source, setSource] = useState<string>()
  const key = `test of ${recorded.call ?? `Task ${recorded.task}`}`
  const [name, setName, discardName] = useDraft(`name of the ${key}`, '')
  const [file, setFile, discardFile] = useDraft<string | null>(`file of the ${key}`, null)
  const [typedName] = useDebouncedValue(name, TYPING_MS)
  const [typedFile] = useDebouncedValue(file, TYPING_MS)

  const calls = { call: recorded.call, task: recorded.task ?? isTask, source }
  const wanted = {
    ...calls,
    name: typedName.trim() || undefined,
    file: typedFile?.trim() || undefined,
  }
  const options = { ...engineQuery(invoke, 'tests.draft', wanted, []), gcTime: 0 }
  const preview = useQuery({ ...options, placeholderData: keepPreviousData })
  // A half-typed path has no preview, and the fields must not go with it.
  const [draft, setDraft] = useState<TestDraft>()
  if (preview.data && preview.data !== draft) setDraft(preview.data)

  async function runSaved(saved: TestDraft): Promise<void> {
    const opened = await runner.read(saved.file)
    navigate(testsRoute(saved.file))
    if (runner.canRun(opened, saved.test)) await runner.run(opened, saved.test)
  }

  const saving = useAction('tests.save', { inlineError: true })
  function save(andRun: boolean): void {
    const input = {
      ...calls,
      name: name.trim() || undefined,
      file: file?.trim() || draft?.file || '',
    }
    saving.mutate(input, {
      onSuccess(saved) {
        discardName()
        discardFile()
        onClose()
        void runner.refreshRecent()
        if (andRun) showFailureOf('tests', runSaved(saved))
        else showDone(`Saved in ${saved.file}`)
      },
    })
  }

  const isReady = preview.isSuccess && !saving.isPending
  return (
    <form
      className={classes.dialog}
      onSubmit={(event) => {
        event.preventDefault()
        if (isReady) save(true)
      }}
    >
      <Group gap="xs" align="end" wrap="nowrap">
        <TextInput
          data-autofocus
          flex={1}
          label="Name"
          maxLength={LIMITS.nameCharacters}
          placeholder={draft?.name}
          value={name}
          onChange={({ currentTarget }) => setName(currentTarget.value)}
        />
        {draft && draft.sources.length > 1 && (
          <NativeSelect
            label="Source"
            value={source ?? draft.source_id}
            data={draft.sources.map((it) => ({ value: it.id, label: `${it.name} (${it.calls})` }))}
            onChange={({ currentTarget }) => setSource(currentTarget.value)}
          />
        )}
        {recorded.call !== undefined && draft?.task_calls !== 1 && (
          <SegmentedControl
            aria-label="Made of"
            value={String(isTask)}
            data={[
              { value: 'false', label: 'This Call' },
              { value: 'true', label: 'Its whole Task' },
            ]}
            onChange={(value) => setIsTask(value === 'true')}
          />
        )}
      </Group>
      <Group gap="xs" align="end" wrap="nowrap">
        <TextInput
          flex={1}
          label="File"
          value={file ?? draft?.file ?? ''}
          onChange={({ currentTarget }) => setFile(currentTarget.value)}
        />
        {desktop && (
          <>
            <PathButton
              kind="save"
              title="A new test file"
              suggestion={draft?.file}
              onChoose={setFile}
            >
              New…
            </PathButton>
            <PathButton kind="file" title="Add to a test file" onChoose={setFile}>
              Existing…
            </PathButton>
          </>
        )}
      </Group>
      <section className={classes.preview} aria-label="Preview" tabIndex={0}>
        <ErrorNotice error={preview.error ?? saving.error} />
        {preview.data ? <Preview draft={preview.data} /> : preview.isPending && <Loading />}
      </section>
      <Group gap="xs" wrap="nowrap">
        <Text size="xs" c="dimmed" flex={1}>
          {preview.data &&
            (draft?.adds ? 'Adds to this file.' : 'Makes a new file.') +
              ' Running it makes the Calls again.'}
        </Text>
        <Button variant="default" onClick={onClose}>
          Cancel
        </Button>
        <Button variant="default" disabled={!isReady} onClick={() => save(false)}>
          Save
        </Button>
        <Button type="submit" disabled={!isReady}>
          Save and run
        </Button>
      </Group>
    </form>
  )
}
