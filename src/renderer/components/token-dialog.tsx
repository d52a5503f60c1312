import { Button, Group, Stack, Text } from '@mantine/core'
import { modals } from '@mantine/modals'
import type { ReactNode } from 'react'
import { dialogsReady } from './confirm.ts'
import { CopyField } from './copy.tsx'

interface NewToken {
  title: string
  /** "Token" unless given. */
  label?: string
  token: string
  /** How to use it. */
  help: ReactNode
}

/**
 * Shows a token that Toolwatch cannot show again. Only Done closes the dialog: it ignores Escape
 * and clicks outside, and stays open over any other screen.
 */
export function showToken({ title, label = 'Token', token, help }: NewToken): void {
  const modalId = crypto.randomUUID()
  const children = (
    <Stack gap="sm">
      <div>
        <CopyField label={label} value={token} />
        <Text size="xs" c="yellow" mt={4}>
          Copy it now: it is shown only once.
        </Text>
      </div>
      {help}
      <Group justify="end">
        <Button onClick={() => modals.close(modalId)}>Done</Button>
      </Group>
    </Stack>
  )
  void dialogsReady.promise.then(() =>
    modals.open({
      modalId,
      title,
      children,
      size: 'lg',
      withCloseButton: false,
      closeOnEscape: false,
      closeOnClickOutside: false,
    }),
  )
}
