import { Button, PasswordInput, TextInput } from '@mantine/core'
import { IconAlertTriangle, IconLock } from '@tabler/icons-react'
import { use, useState } from 'react'
import type { ReactNode } from 'react'
import type { StoredSecret } from '../../../shared/contract/secrets.ts'
import { secretNamedBy } from '../../../shared/targets/placeholders.ts'
import { useAction } from '../../services/engine.ts'
import { useServices } from '../../services/services.ts'
import { StoredSecrets } from './secrecy.tsx'
import classes from './connection.module.css'

export interface InputProps {
  label?: string
  'aria-label'?: string
  description?: string
  placeholder?: string
  required?: boolean
  value: string
  onChange: (value: string) => void
}

export function CodeInput({ onChange, ...props }: InputProps): ReactNode {
  return (
    <TextInput
      {...props}
      withAsterisk={false}
      className={classes.mono}
      onChange={(event) => onChange(event.currentTarget.value)}
    />
  )
}

const STATES: Record<StoredSecret['state'], string> = {
  keychain: 'Stored in the keychain',
  file: 'Stored in the data folder',
  missing: 'Missing: enter it again',
  locked: 'The keychain is locked',
}

/** A value that may be a stored secret, which stays as it is unless it is replaced. */
export function SecretInput({ plain, ...props }: InputProps & { plain?: boolean }): ReactNode {
  const { value, onChange, ...rest } = props
  const [replaced, setReplaced] = useState(false)
  const [visible, setVisible] = useState(false)
  const name = secretNamedBy(value)
  const state = use(StoredSecrets).find((secret) => secret.name === name)?.state
  if (name !== undefined) {
    const replace = (
      <Button
        size="compact-xs"
        variant="subtle"
        aria-label={`Replace ${props.label ?? props['aria-label']}`}
        onClick={() => {
          setReplaced(true)
          onChange('')
        }}
      >
        Replace
      </Button>
    )
    return (
      <TextInput
        {...rest}
        required={false}
        readOnly
        variant="filled"
        value={state ? STATES[state] : 'Looking for it…'}
        error={state === 'missing'}
        leftSection={state === 'missing' ? <IconAlertTriangle size={14} /> : <IconLock size={14} />}
        rightSection={replace}
        rightSectionWidth={68}
      />
    )
  }
  const shared = {
    ...rest,
    value,
    autoFocus: replaced,
    withAsterisk: false,
    className: classes.mono,
  }
  if (plain)
    return <TextInput {...shared} onChange={(event) => onChange(event.currentTarget.value)} />
  return (
    <PasswordInput
      {...shared}
      autoComplete="off"
      visible={visible || value.startsWith('${')}
      onVisibilityChange={setVisible}
      onChange={(event) => onChange(event.currentTarget.value)}
    />
  )
}

/** A path, with the system's picker where there is one. */
export function PathInput({
  kind,
  onChange,
  ...props
}: InputProps & { kind: 'file' | 'folder' }): ReactNode {
  const choose = useAction('desktop.choosePath', {
    onSuccess: ({ path }) => path && onChange(path),
  })
  const picker = useServices().desktop && (
    <Button
      size="compact-xs"
      variant="subtle"
      aria-label={`Choose a ${kind}`}
      onClick={() => choose.mutate({ kind, title: props.label })}
    >
      Choose…
    </Button>
  )
  return (
    <TextInput
      {...props}
      className={classes.mono}
      rightSection={picker}
      rightSectionWidth={76}
      onChange={(event) => onChange(event.currentTarget.value)}
    />
  )
}
