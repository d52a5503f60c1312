import { Button, Modal } from '@mantine/core'
import { type ReactNode, useState } from 'react'
import type { Source } from '../../../../shared/contract/sources.ts'
import { counted } from '../../../../shared/text.ts'
import { Notice } from '../../../components/notice.tsx'
import { useListedSource } from '../../../services/reads.ts'
import { useBench } from '../state/benches.ts'
import { useQuestionOf, useSession } from '../state/session.ts'
import { keyOf, type Subject } from '../state/subject.ts'
import { Question } from './question.tsx'
import classes from './questions.module.css'

interface OwnQuestionProps {
  source: string
  runId: string | undefined
  children: ReactNode
}

/** A question of the run on the screen covers its form, which has done its work by then. */
export function OwnQuestion({ source, runId, children }: OwnQuestionProps): ReactNode {
  const asker = useListedSource(source)?.source_name ?? 'The server'
  const question = useQuestionOf(source, runId)
  return (
    <div className={classes.place}>
      <div className={classes.covered} data-covered={question && true}>
        {children}
      </div>
      {question && <Question key={question.id} question={question} asker={asker} />}
    </div>
  )
}

interface OtherQuestionsProps {
  source: Source
  subject: Subject | undefined
}

/** All but the one that covers the form. They take neither the screen nor the keyboard unasked. */
export function OtherQuestions({ source, subject }: OtherQuestionsProps): ReactNode {
  const { source_id: id, source_name: name } = source
  const runId = useBench(subject ? keyOf(subject) : '')?.run?.id
  const all = useSession(id, ({ questions }) => questions) ?? []
  const inPlace = useQuestionOf(id, runId)
  const questions = all.filter((question) => question.id !== inPlace?.id)
  const [opened, open] = useState<string>()
  const shown = questions.find((question) => question.id === opened)
  const answer = (
    <Button size="compact-sm" onClick={() => open(questions[0]?.id)}>
      Answer
    </Button>
  )
  return (
    <>
      {questions.length > 0 && (
        <div className={classes.bar}>
          <Notice
            tone="blue"
            title={`${name} has asked ${counted(questions.length, 'question')}, and waits`}
            action={answer}
          />
        </div>
      )}
      <Modal
        opened={shown !== undefined}
        size="lg"
        title="A question"
        classNames={{ body: classes.dialog }}
        onClose={() => open(undefined)}
      >
        {shown && <Question key={shown.id} question={shown} asker={name} />}
      </Modal>
    </>
  )
}
