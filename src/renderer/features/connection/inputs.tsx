import { Button, PasswordInput, TextInput } from '@mantine/core'
import { IconLock } from '@tabler/icons-react'
import { useState } from 'react'
import type { ReactNode } from 'react'
import { useAction } from '../../services/engine.ts'
import { useServices } from '../../services/services.ts'
import { isStoredSecret } from './draft.ts'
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

/** A value that may be in the keychain, where it stays unless it is replaced. */
export function SecretInput({ plain, ...props }: InputProps & { plain?: boolean }): ReactNode {
  const { value, onChange, ...rest } = props
  const [replaced, setReplaced] = useState(false)
  const [visible, setVisible] = useState(false)
  if (isStoredSecret(value)) {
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
        value="Stored in the keychain"
        leftSection={<IconLock size={14} />}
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
