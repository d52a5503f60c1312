import { Text, Textarea } from '@mantine/core'
import type { ReactNode } from 'react'
import { type JsonObject, listOf, objectOf } from '../../../../mcp/json.ts'
import { ToolResult } from '../../../components/json/tool-result.tsx'
import { Untrusted } from '../../../components/untrusted.tsx'
import { ArgumentsForm } from '../form/arguments-form.tsx'
import { useProblems } from '../form/use-problems.ts'
import { textIn } from '../state/session.ts'
import form from '../form/form.module.css'

interface FieldsProps {
  params: JsonObject
  answer: JsonObject
  onChange: (answer: JsonObject) => void
}

/** Like arguments, an answer that breaks its schema is warned of and still sent. */
export function FormFields({ params, answer, onChange }: FieldsProps): ReactNode {
  const schema = params.requestedSchema
  const content = objectOf(answer.content)
  const problems = useProblems(JSON.stringify(schema ?? {}), JSON.stringify(content))
  return (
    <ArgumentsForm
      titled
      schema={schema}
      value={content}
      problems={problems}
      empty="There is nothing to fill in."
      onChange={(next) => onChange({ ...answer, content: next })}
    />
  )
}

/** Each block as a message of its own, after the system prompt. */
function conversationOf({ systemPrompt: text, messages }: JsonObject): string {
  const system =
    typeof text === 'string' ? [{ role: 'system', content: { type: 'text', text } }] : []
  const said = listOf(messages)
    .map(objectOf)
    .flatMap(({ role, content }) => [content].flat().map((block) => ({ role, content: block })))
  return JSON.stringify({ messages: [...system, ...said] })
}

export function SamplingFields({ params, answer, onChange }: FieldsProps): ReactNode {
  const { maxTokens, tools } = params
  const names = listOf(tools).flatMap((tool) => textIn(objectOf(tool), 'name') ?? [])
  const notes = [
    typeof maxTokens === 'number' && `At most ${maxTokens} tokens.`,
    names.length > 0 && `To use ${names.join(', ')}, answer as JSON.`,
  ]
  return (
    <>
      <ToolResult json={conversationOf(params)} />
      <div>
        <Textarea
          label="Reply"
          size="xs"
          rows={2}
          data-autofocus
          classNames={{ input: form.growing }}
          value={textIn(objectOf(answer.content), 'text') ?? ''}
          onChange={({ target }) =>
            onChange({ ...answer, content: { type: 'text', text: target.value } })
          }
        />
        <Text size="xs" c="dimmed" mt={3}>
          <Untrusted text={notes.filter(Boolean).join(' ')} />
        </Text>
      </div>
    </>
  )
}
