import { Button, Group, Modal } from '@mantine/core'
import type { ReactNode } from 'react'
import { useFilters } from '../../services/route.ts'

interface AddDialogProps {
  /** The value of `?add=` that opens it. */
  id: string
  title: string
  children: (close: () => void) => ReactNode
}

/** A button and the dialog that it opens. */
export function AddDialog({ id, title, children }: AddDialogProps): ReactNode {
  const [{ add }, setFilters] = useFilters()
  const close = (): void => setFilters({ add: null }, { replace: true })
  return (
    <>
      <Button variant="default" onClick={() => setFilters({ add: id }, { replace: true })}>
        {title}
      </Button>
      <Modal
        opened={add === id}
        onClose={close}
        title={title}
        size="lg"
        closeOnClickOutside={false}
      >
        {children(close)}
      </Modal>
    </>
  )
}

interface SubmitRowProps {
  action: string
  busy: boolean
  onCancel: () => void
}

export function SubmitRow({ action, busy, onCancel }: SubmitRowProps): ReactNode {
  return (
    <Group justify="end" gap="xs">
      <Button variant="default" onClick={onCancel}>
        Cancel
      </Button>
      <Button type="submit" loading={busy}>
        {action}
      </Button>
    </Group>
  )
}
