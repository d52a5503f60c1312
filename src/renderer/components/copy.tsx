import { ActionIcon, Group, Input } from '@mantine/core'
import { useClipboard } from '@mantine/hooks'
import { IconCheck, IconCopy } from '@tabler/icons-react'
import { useEffect } from 'react'
import type { ReactNode } from 'react'
import { showError } from '../services/toast.ts'
import classes from './copy.module.css'

interface CopyProps {
  /** What is copied, such as "Gateway URL". */
  label: string
  value: string
}

export function CopyButton({ label, value }: CopyProps): ReactNode {
  const { copy, copied, error } = useClipboard({ timeout: 1500 })
  useEffect(() => {
    if (error) showError(error)
  }, [error])
  const name = copied ? 'Copied' : `Copy ${label}`
  return (
    <ActionIcon size="sm" aria-label={name} title={name} onClick={() => copy(value)}>
      {copied ? <IconCheck size={14} /> : <IconCopy size={14} />}
    </ActionIcon>
  )
}

/** A labelled value to paste somewhere else. */
export function CopyField({ label, value }: CopyProps): ReactNode {
  return (
    <div role="group" aria-label={label}>
      <Input.Label component="div">{label}</Input.Label>
      <Group className={classes.field} gap="xs" wrap="nowrap" align="start">
        <code>{value}</code>
        <CopyButton label={label} value={value} />
      </Group>
    </div>
  )
}
