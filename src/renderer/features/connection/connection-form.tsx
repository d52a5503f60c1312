import { Button, Group, Stack, Text, TextInput } from '@mantine/core'
import { useState } from 'react'
import type { ReactNode } from 'react'
import type { Source } from '../../../shared/contract/sources.ts'
import { heldBackByStrict } from '../../../shared/words/contracts.ts'
import { ErrorNotice } from '../../components/notice.tsx'
import { PageBody, Section } from '../../components/page.tsx'
import { useAction } from '../../services/engine.ts'
import { CheckResult } from './check-result.tsx'
import type { Change } from './check-result.tsx'
import { fieldsOf, optionsOf, pairProblem, targetOf, timeoutProblem } from './draft.ts'
import type { Draft } from './draft.ts'
import { withMarksFollowing } from './marks.ts'
import { OptionFields } from './option-fields.tsx'
import { SandboxFields } from './sandbox-fields.tsx'
import { TargetFields } from './target-fields.tsx'
import classes from './connection.module.css'

interface ConnectionFormProps {
  initial: Draft
  /** Edits left from an earlier visit. */
  unsaved?: Partial<Draft>
  onEdit?: (fields: Partial<Draft>) => void
  /** The Source being edited, whose stored secrets a Test may use. */
  source?: Source
  /** Above the fields. */
  intro?: ReactNode
  /** Beside Test and Save. */
  secondary?: ReactNode
  saving: { isPending: boolean; error: Error | null; reset: () => void }
  onSave: (draft: Draft) => void
}

/** Points at the first empty field that a Test needs, which the name is not. */
function isTestable(form: HTMLFormElement | null): boolean {
  return (
    form?.querySelector<HTMLInputElement>('input:invalid:not([name=name])')?.reportValidity() ??
    true
  )
}

export function ConnectionForm({
  initial,
  unsaved,
  onEdit,
  source,
  intro,
  secondary,
  saving,
  onSave,
}: ConnectionFormProps): ReactNode {
  const [draft, setDraft] = useState({ ...initial, ...unsaved })
  const test = useAction('sources.test', { inlineError: true })
  const isHost = source?.source_kind === 'sdk'
  const problem = pairProblem(draft.type === 'http' ? draft.headers : draft.env)
  const unchanged = source !== undefined && JSON.stringify(draft) === JSON.stringify(initial)

  function change(edit: Partial<Draft>): void {
    const fields = withMarksFollowing(draft, edit)
    setDraft((old) => ({ ...old, ...fields }))
    onEdit?.(fields)
    // A result speaks only of the settings that were tested.
    test.reset()
    if (saving.error) saving.reset()
  }

  function runTest(tested: Draft): void {
    test.mutate({
      target: targetOf(tested),
      contract: optionsOf(tested).contract,
      revision: tested.revision,
      share: tested.share,
      source: source?.source_id,
      credential_given: tested.credential_given,
    })
  }

  function fix({ contract = draft.contract, target }: Change): void {
    const fixed = { ...draft, contract, ...(target && fieldsOf(target)) }
    change(fixed)
    runTest(fixed)
  }

  return (
    <form
      className={classes.form}
      aria-label="Connection"
      onSubmit={(event) => {
        event.preventDefault()
        test.reset()
        onSave(draft)
      }}
    >
      <PageBody narrow>
        {intro}
        <Section title={isHost ? 'Tool Host' : 'Server'}>
          <TextInput
            required
            withAsterisk={false}
            name="name"
            label="Name"
            value={draft.name}
            onChange={(event) => change({ name: event.currentTarget.value })}
          />
          {!isHost && <TargetFields saved={source && initial} draft={draft} onChange={change} />}
        </Section>
        {!isHost && draft.type === 'stdio' && <SandboxFields draft={draft} onChange={change} />}
        <OptionFields draft={draft} onChange={change} isHost={isHost} />
      </PageBody>
      <div className={classes.footer}>
        <Stack gap={10}>
          <div className={classes.answer}>
            <ErrorNotice error={saving.error ?? test.error} />
            {test.data && (
              <CheckResult
                check={test.data}
                target={targetOf(draft)}
                heldBack={
                  optionsOf(draft).contract === 'strict'
                    ? heldBackByStrict(test.data, test.data.tools)
                    : undefined
                }
                onFix={fix}
              />
            )}
          </div>
          <Group gap="xs">
            {secondary}
            {source && !unchanged && (
              <>
                <Text c="dimmed">Unsaved changes</Text>
                <Button variant="subtle" color="gray" onClick={() => change(initial)}>
                  Discard
                </Button>
              </>
            )}
            <Group gap="xs" ml="auto">
              {!isHost && (
                <Button
                  variant="default"
                  disabled={Boolean(problem)}
                  loading={test.isPending}
                  onClick={({ currentTarget }) => isTestable(currentTarget.form) && runTest(draft)}
                >
                  Test
                </Button>
              )}
              <Button
                type="submit"
                disabled={Boolean(problem ?? timeoutProblem(draft)) || unchanged}
                loading={saving.isPending}
              >
                Save
              </Button>
            </Group>
          </Group>
        </Stack>
      </div>
    </form>
  )
}
