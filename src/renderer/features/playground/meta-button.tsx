import { Button, Popover, Text, Textarea } from '@mantine/core'
import type { ReactNode } from 'react'
import { changeBench, useBench, useBenches } from './state/benches.ts'
import { keyOf, type Subject } from './state/subject.ts'
import form from './form/form.module.css'

/** What the request carries in `_meta`, beside what the protocol itself puts there. */
export function MetaButton({ subject }: { subject: Subject }): ReactNode {
  const store = useBenches()
  const meta = useBench(keyOf(subject))?.meta
  return (
    <Popover position="bottom-start" shadow="md" width={320} trapFocus returnFocus>
      <Popover.Target>
        <Button
          variant={meta ? 'light' : 'subtle'}
          color={meta ? undefined : 'gray'}
          size="compact-xs"
          flex="none"
        >
          _meta
        </Button>
      </Popover.Target>
      <Popover.Dropdown p="xs">
        <Textarea
          aria-label="_meta as JSON"
          placeholder='{"example.com/tenant": "test"}'
          spellCheck={false}
          classNames={{ input: `${form.growing} ${form.code}` }}
          value={meta ?? ''}
          onChange={({ target }) =>
            changeBench(store, keyOf(subject), { meta: target.value.trimStart() || undefined })
          }
        />
        <Text size="xs" c="dimmed" mt={6}>
          A JSON object, sent with each run of this.
        </Text>
      </Popover.Dropdown>
    </Popover>
  )
}
