import { Stack, Text } from '@mantine/core'
import type { Invoke } from '../../shared/contract/index.ts'
import { sessionsCut } from '../../shared/words/sessions.ts'
import { askFirst, type Question } from './confirm.ts'
import { Untrusted } from './untrusted.tsx'

interface Cutting extends Omit<Question, 'body'> {
  /** The Source whose processes the action ends. Without it, every Source's. */
  source?: string
  /** Makes it a question that is asked even when no session is live. */
  body?: string
}

/** Says whose sessions an action would cut, and asks. With none and no `body`, it just acts. */
export async function askBeforeCutting(
  invoke: Invoke,
  { source, body, ...question }: Cutting,
): Promise<void> {
  const cut = await sessionsCut(invoke, source)
  if (cut === undefined && body === undefined) return question.onConfirm()
  askFirst({
    ...question,
    body: (
      <Stack gap="sm">
        {body && <Text>{body}</Text>}
        {cut && <Untrusted block text={cut} />}
      </Stack>
    ),
  })
}
