import { Button, Group, Textarea } from '@mantine/core'
import type { ReactNode } from 'react'
import { useDraft } from '../../services/drafts.ts'
import { useAction } from '../../services/engine.ts'
import type { Pasted } from './adding.ts'
import { BLANK_DRAFT, fieldsOf } from './draft.ts'
import classes from './connection.module.css'

const BARE_URL = /^\s*https?:\/\/\S+\s*$/i

interface PasteBoxProps {
  action: string
  variant: 'filled' | 'default'
  onRead: (servers: Pasted[]) => void
}

export function PasteBox({ action, variant, onRead }: PasteBoxProps): ReactNode {
  const [text, setText, discard] = useDraft('pasted server', '')
  const parse = useAction('clients.parse', {
    inlineError: true,
    onSuccess({ connections }, input) {
      // What worked in a client keeps working; only a URL on its own starts out strict.
      const contract = BARE_URL.test(input.text) ? undefined : 'extended'
      discard()
      onRead(
        connections.map(({ name, target, problems }) => ({
          draft: { ...BLANK_DRAFT, name, contract, ...fieldsOf(target) },
          problems,
        })),
      )
    },
  })
  return (
    <Group gap="xs" align="start" wrap="nowrap">
      <Textarea
        flex={1}
        autosize
        autoFocus
        maxRows={8}
        spellCheck={false}
        className={classes.mono}
        aria-label="URL, command line or JSON snippet"
        placeholder="https://example.com/mcp   or   npx -y some-mcp-server"
        error={parse.error?.message}
        value={text}
        onChange={(event) => {
          setText(event.currentTarget.value)
          parse.reset()
        }}
        onKeyDown={(event) => {
          if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return
          event.preventDefault()
          parse.mutate({ text })
        }}
      />
      <Button variant={variant} onClick={() => parse.mutate({ text })}>
        {action}
      </Button>
    </Group>
  )
}
