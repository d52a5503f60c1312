import { Button } from '@mantine/core'
import { type ReactNode, useMemo, useState } from 'react'
import { Link, useParams } from 'wouter'
import type { Rule } from '../../../shared/contract/rules.ts'
import { ruleSentence } from '../../../shared/words/rules.ts'
import { ErrorNotice, Notice } from '../../components/notice.tsx'
import { Page } from '../../components/page.tsx'
import { Empty, QueryView } from '../../components/states.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useDraft } from '../../services/drafts.ts'
import { useAction } from '../../services/engine.ts'
import { useAgents, useRules, useSources } from '../../services/reads.ts'
import { navigate, useFilters } from '../../services/route.ts'
import { BLANK, draftOf, termsOf } from './draft.ts'
import { useRemoval } from './removal.tsx'
import { type Choice, RuleFields } from './rule-fields.tsx'
import { Trial } from './trial.tsx'
import classes from './rules.module.css'

const GONE = 'This rule has been changed or removed'

/** What is chosen stays a choice when it has gone, or the field would show "all" in its place. */
function withChosen(choices: Choice[], value: string, name: string | null | undefined): Choice[] {
  const isListed = value === '' || choices.some((choice) => choice.value === value)
  return isListed ? choices : [...choices, { value, label: name ?? 'One that was removed' }]
}

function labelOf(choices: Choice[], chosen: string): string | null {
  return choices.find(({ value }) => value === chosen)?.label ?? null
}

/** Cancel discards what was entered. After any other way of leaving, it is there the next time. */
function Editor({ rule, isGone }: { rule: Rule | undefined; isGone: boolean }): ReactNode {
  const [{ agent = '', source = '', tool = '', from }] = useFilters()
  const saved = useMemo(
    () => (rule ? draftOf(rule) : { ...BLANK, agent, source, tool }),
    [rule, agent, source, tool],
  )
  const [draft, edit, discard] = useDraft(
    `rule ${rule?.id ?? [agent, source, tool].join('/')}`,
    saved,
  )
  const terms = useMemo(() => termsOf(draft), [draft])
  const agents = withChosen(
    useAgents().data?.agents.map(({ id, name }) => ({ value: id, label: name })) ?? [],
    draft.agent,
    rule?.agent_name,
  )
  const sources = withChosen(
    useSources().data?.sources.flatMap(({ source_id, source_name, deleted }) =>
      deleted ? [] : { value: source_id, label: source_name },
    ) ?? [],
    draft.source,
    rule?.source_name,
  )

  function leave(): void {
    discard()
    navigate(from ? `/agents/${from}?tab=rules` : '/rules', { replace: true })
  }
  const save = useAction('rules.add', { inlineError: true, onSuccess: leave })
  const askToRemove = useRemoval(leave)
  const names = {
    agent_name: labelOf(agents, draft.agent),
    source_name: labelOf(sources, draft.source),
  }

  return (
    <form
      className={classes.editor}
      onSubmit={(event) => {
        event.preventDefault()
        save.mutate({ ...terms, replace: isGone ? undefined : rule?.id })
      }}
    >
      <div className={classes.columns}>
        <div className={classes.fields}>
          <RuleFields
            draft={draft}
            agents={agents}
            sources={sources}
            edit={(changes) => {
              if (save.isError) save.reset()
              edit({ ...draft, ...changes })
            }}
          />
        </div>
        <Trial terms={terms} />
      </div>
      <footer>
        {isGone && save.isIdle && (
          <Notice tone="yellow" title={`${GONE} meanwhile. You can add it as a new one.`} />
        )}
        <ErrorNotice error={save.error} />
        <p>
          <Untrusted text={ruleSentence({ ...terms, ...names })} />
        </p>
        {rule && !isGone && (
          <Button variant="subtle" color="red" onClick={() => askToRemove(rule)}>
            Remove…
          </Button>
        )}
        <Button variant="default" onClick={leave}>
          Cancel
        </Button>
        <Button type="submit" loading={save.isPending}>
          {rule && !isGone ? 'Save' : 'Add rule'}
        </Button>
      </footer>
    </form>
  )
}

function Gone(): ReactNode {
  const all = (
    <Button component={Link} to="/rules" variant="default">
      Show the rules
    </Button>
  )
  return (
    <Empty title={GONE} action={all}>
      The Calls that it stopped stay on record.
    </Empty>
  )
}

/** A rule that goes while it is being edited does not take the edits with it. */
function Opened({ isNew, rule }: { isNew: boolean; rule: Rule | undefined }): ReactNode {
  const [first] = useState(rule)
  if (!isNew && !first) return <Gone />
  return <Editor rule={rule ?? first} isGone={!isNew && !rule} />
}

export function RuleScreen(): ReactNode {
  const { id = 'new' } = useParams()
  const query = useRules()
  return (
    <Page
      title={id === 'new' ? 'Add a rule' : 'Edit a rule'}
      parent={{ title: 'Rules', to: '/rules' }}
    >
      <QueryView query={query}>
        {({ rules }) => (
          <Opened key={id} isNew={id === 'new'} rule={rules.find((it) => it.id === id)} />
        )}
      </QueryView>
    </Page>
  )
}
