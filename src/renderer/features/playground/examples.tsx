import {
  Button,
  CloseButton,
  Group,
  Popover,
  Stack,
  Text,
  TextInput,
  UnstyledButton,
} from '@mantine/core'
import { IconBookmark } from '@tabler/icons-react'
import { type ReactNode, useState } from 'react'
import { askFirst } from '../../components/confirm.ts'
import { QueryView } from '../../components/states.tsx'
import { useDraft } from '../../services/drafts.ts'
import { useAction, useEngine } from '../../services/engine.ts'
import { loadArguments, markKept, useBenches } from './state/benches.ts'
import { keyOf, type Subject } from './state/subject.ts'
import classes from './parts/playground.module.css'

interface ExamplesProps {
  tool: Subject
  json: string
  /** What Reset puts back. */
  startingText: string
}

/** Arguments saved under a name, for this Tool. */
export function Examples({ tool, json, startingText }: ExamplesProps): ReactNode {
  const which = { source: tool.source, native_tool_name: tool.name }
  const [opened, setOpened] = useState(false)
  const store = useBenches()
  const key = keyOf(tool)
  const [name, setName, discardName] = useDraft(`name of an example of ${key}`, '')
  const query = useEngine('playground.recall', which, [])
  const save = useAction('playground.saveArguments', {
    inlineError: true,
    onSuccess(_, { arguments_json }) {
      discardName()
      markKept(store, key, arguments_json)
      void query.refetch()
    },
  })
  const remove = useAction('playground.removeArguments', { onSuccess: () => void query.refetch() })
  const load = (text: string): void => loadArguments(store, key, { text })
  const examples = query.data?.examples ?? []
  const replace = examples.some((example) => example.name === name.trim())

  function askToRemove(doomed: string): void {
    setOpened(false)
    askFirst({
      title: `Delete the example “${doomed}”?`,
      body: 'Calls that were made with it stay in the history.',
      action: 'Delete',
      onConfirm: () => remove.mutate({ ...which, name: doomed }),
    })
  }

  return (
    <Group gap={2} ml="auto" mr={-8} wrap="nowrap">
      <Button variant="subtle" color="gray" size="compact-xs" onClick={() => load(startingText)}>
        Reset
      </Button>
      <Popover
        opened={opened}
        onChange={setOpened}
        position="bottom-end"
        shadow="md"
        width={300}
        trapFocus
        returnFocus
      >
        <Popover.Target>
          <Button
            variant="subtle"
            color="gray"
            size="compact-xs"
            leftSection={<IconBookmark size={13} />}
            onClick={() => setOpened(!opened)}
          >
            Examples{examples.length > 0 && ` (${examples.length})`}
          </Button>
        </Popover.Target>
        <Popover.Dropdown p="xs">
          <QueryView query={query}>
            {() => (
              <Stack gap={0} mb="xs" mah={260} className={classes.examples}>
                {examples.length === 0 && (
                  <Text size="xs" c="dimmed">
                    Save these arguments under a name to use them again.
                  </Text>
                )}
                {examples.map((example) => (
                  <div key={example.name}>
                    <UnstyledButton
                      onClick={() => {
                        load(example.arguments_json)
                        setOpened(false)
                      }}
                    >
                      {example.name}
                    </UnstyledButton>
                    <CloseButton
                      size="sm"
                      aria-label={`Delete ${example.name}`}
                      onClick={() => askToRemove(example.name)}
                    />
                  </div>
                ))}
              </Stack>
            )}
          </QueryView>
          <form
            onSubmit={(event) => {
              event.preventDefault()
              save.mutate({ ...which, name, arguments_json: json, replace })
            }}
          >
            <Group gap={6} align="start" wrap="nowrap">
              <TextInput
                flex={1}
                aria-label="Name of the example"
                placeholder="Name"
                value={name}
                error={save.error?.message}
                onChange={({ target }) => {
                  setName(target.value)
                  save.reset()
                }}
              />
              <Button type="submit" variant="default" disabled={name.trim() === ''}>
                {replace ? 'Replace' : 'Save'}
              </Button>
            </Group>
          </form>
        </Popover.Dropdown>
      </Popover>
    </Group>
  )
}
