import { Button, CloseButton, Group, Input, TextInput } from '@mantine/core'
import { type ReactNode, useState } from 'react'
import { Untrusted } from '../../../components/untrusted.tsx'
import { useAction } from '../../../services/engine.ts'
import { useServices } from '../../../services/services.ts'

interface RootsProps {
  roots: string[]
  onChange: (roots: string[], onDone?: () => void) => void
}

/** The folders that answer the server's `roots/list`. */
export function Roots({ roots, onChange }: RootsProps): ReactNode {
  const { desktop } = useServices()
  const [typed, setTyped] = useState('')
  const picker = useAction('desktop.choosePath', {
    onSuccess: ({ path }) => path !== null && onChange([...roots, path]),
  })
  return (
    <Input.Wrapper
      label="Roots"
      labelElement="div"
      description="The folders that the server gets when it asks for roots."
    >
      {roots.map((root) => (
        <Group key={root} mt={4} justify="space-between" wrap="nowrap">
          <Untrusted block mono text={root} />
          <CloseButton
            size="sm"
            aria-label={`Remove ${root}`}
            onClick={() => onChange(roots.filter((each) => each !== root))}
          />
        </Group>
      ))}
      <form
        onSubmit={(event) => {
          event.preventDefault()
          onChange([...roots, typed.trim()], () => setTyped(''))
        }}
      >
        <Group gap={6} mt={6}>
          <TextInput
            flex={1}
            aria-label="New root"
            placeholder="A folder’s full path"
            spellCheck={false}
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
          />
          <Button type="submit" variant="default" disabled={typed.trim() === ''}>
            Add
          </Button>
          {desktop && (
            <Button
              variant="default"
              onClick={() => picker.mutate({ kind: 'folder', title: 'Add a root' })}
            >
              Choose…
            </Button>
          )}
        </Group>
      </form>
    </Input.Wrapper>
  )
}
