import { NativeSelect } from '@mantine/core'
import type { ReactNode } from 'react'
import { CLIENT_NAMES } from '../../../shared/client-names.ts'

const CLIENTS = Object.entries(CLIENT_NAMES).map(([value, label]) => ({ value, label }))

export function clientName(client: string | null): string | undefined {
  return CLIENTS.find(({ value }) => value === client)?.label
}

export function ClientSelect({
  value,
  onChange,
}: {
  value: string | null
  onChange: (client: string | null) => void
}): ReactNode {
  return (
    <NativeSelect
      label="Client"
      description="Its limits on Tools and names are compared with what this Agent is offered."
      data={[{ value: '', label: 'Other, or my own code' }, ...CLIENTS]}
      value={value ?? ''}
      onChange={(event) => onChange(event.currentTarget.value || null)}
    />
  )
}
