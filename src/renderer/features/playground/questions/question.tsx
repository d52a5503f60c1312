import { Anchor, Button, Stack, Text } from '@mantine/core'
import { type KeyboardEvent, type ReactNode, useMemo, useState } from 'react'
import { objectOf, parseExact } from '../../../../mcp/json.ts'
import type { OpenQuestion } from '../../../../shared/contract/playground-session.ts'
import { ClampedText } from '../../../components/clamped-text.tsx'
import { shortcutLabel } from '../../../components/format.ts'
import { JsonEditor } from '../../../components/json/json-editor.tsx'
import { JsonView } from '../../../components/json/json-view.tsx'
import { ErrorNotice } from '../../../components/notice.tsx'
import { Untrusted } from '../../../components/untrusted.tsx'
import { useDraft } from '../../../services/drafts.ts'
import { useAction } from '../../../services/engine.ts'
import { argumentsText, readArguments } from '../form/values.ts'
import { textIn } from '../state/session.ts'
import { blankAnswer, kindOf } from './answers.ts'
import { FormFields, SamplingFields } from './fields.tsx'
import { LinkFacts, OpenLink } from './link.tsx'
import bench from '../parts/playground.module.css'
import classes from './questions.module.css'

const WORDS = {
  form: { asks: 'asks you', send: 'Accept' },
  url: { asks: 'asks you to open a page', send: 'Accept without opening' },
  sampling: { asks: 'asks for a model’s reply', send: 'Send reply' },
  other: { asks: 'asks', send: 'Send' },
}

/**
 * The frame takes the focus, not a field or a button, so that a key which was meant for the form
 * beneath answers nothing. The focus goes back where it was.
 */
function holdFocus(frame: HTMLElement): () => void {
  const before = document.activeElement
  if (!before?.closest('[aria-modal], nav')) frame.focus()
  return () => {
    if (!frame.contains(document.activeElement) || !(before instanceof HTMLElement)) return
    queueMicrotask(() => before.focus())
  }
}

/** One question and its answer, which is the protocol's result as JSON text under the fields. */
export function Question({
  question,
  asker,
}: {
  question: OpenQuestion
  asker: string
}): ReactNode {
  const { id, method, params_json: paramsJson } = question
  const params = useMemo(() => objectOf(parseExact(paramsJson)), [paramsJson])
  const kind = kindOf(method, params)
  const [text, setText, discard] = useDraft(
    `answer ${id}`,
    argumentsText(blankAnswer(kind, params)),
  )
  const read = useMemo(() => readArguments(text), [text])
  const [wantsJson, setWantsJson] = useState(kind === 'other')
  const answer = 'value' in read && !wantsJson ? read.value : undefined
  const action = useAction('playground.answer', { inlineError: true, onSuccess: discard })
  const send = (result_json: string | null): void => action.mutate({ question: id, result_json })
  const message = textIn(params, 'message')
  const url = textIn(params, 'url') ?? ''
  const fields = answer && {
    params,
    answer,
    onChange: (next: unknown) => setText(argumentsText(next)),
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== 'Enter' || event.shiftKey || !(event.ctrlKey || event.metaKey)) return
    event.preventDefault()
    event.stopPropagation()
    if (kind !== 'url') send(text)
  }

  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-element-interactions -- a shortcut for its button
    <section
      ref={holdFocus}
      aria-label="Question"
      tabIndex={-1}
      data-autofocus
      className={classes.question}
      onKeyDown={onKeyDown}
    >
      <div className={classes.head}>
        <h3>
          <Untrusted text={asker} /> {WORDS[kind].asks}
          {kind === 'other' && <Untrusted mono text={` ${method}`} />}
        </h3>
        {kind !== 'other' && (
          <Anchor component="button" size="xs" ml="auto" onClick={() => setWantsJson(!wantsJson)}>
            {wantsJson ? 'Form' : 'JSON'}
          </Anchor>
        )}
      </div>
      <Stack gap="sm" className={classes.body}>
        {question.rival_run_ids.length > 0 && (
          <Text size="xs" c="dimmed">
            Several runs were under way, and the server did not say which one this is for.
          </Text>
        )}
        {message && <ClampedText size="sm" lines={6} text={message} />}
        {kind === 'url' && <LinkFacts url={url} />}
        {fields && kind === 'form' && <FormFields {...fields} />}
        {fields && kind === 'sampling' && <SamplingFields {...fields} />}
        {!fields && (
          <>
            <JsonEditor
              className={classes.editor}
              label="Answer as JSON"
              value={text}
              onChange={setText}
            />
            <Text size="xs" c="dimmed">
              The question
            </Text>
            <JsonView json={paramsJson} />
          </>
        )}
      </Stack>
      <div className={classes.foot}>
        <ErrorNotice error={action.error} />
        {kind === 'url' && <OpenLink url={url} onOpened={() => send(text)} />}
        <Button
          size="xs"
          variant={kind === 'url' ? 'default' : undefined}
          rightSection={
            kind !== 'url' && (
              <kbd aria-hidden className={bench.keys}>
                {shortcutLabel('↵')}
              </kbd>
            )
          }
          onClick={() => send(text)}
        >
          {WORDS[kind].send}
        </Button>
        <Button size="xs" variant="default" onClick={() => send(null)}>
          Decline
        </Button>
        {(kind === 'form' || kind === 'url') && (
          <Button
            size="xs"
            variant="default"
            title="Answers with MCP’s “cancel”: the user made no choice"
            onClick={() => send('{"action":"cancel"}')}
          >
            Dismiss
          </Button>
        )}
      </div>
    </section>
  )
}
