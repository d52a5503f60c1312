import { ActionIcon, Box, Button, Group, Input, SimpleGrid, Stack } from '@mantine/core'
import { IconPlus, IconX } from '@tabler/icons-react'
import { useRef } from 'react'
import type { ReactNode } from 'react'
import { flushSync } from 'react-dom'
import { pairProblem } from './draft.ts'
import type { Pair } from './draft.ts'
import { CodeInput, SecretInput } from './inputs.tsx'

interface ListProps<Item> {
  label: string
  /** One row, in lower case: "argument". */
  noun: string
  description?: string
  items: Item[]
  onChange: (items: Item[]) => void
  /** The control that says whether a row's value is secret. */
  secrecy?: (item: Item, index: number, name: string) => ReactNode
}

interface RowsProps<Item> extends ListProps<Item> {
  blank: Item
  error?: string
  children: (item: Item, name: string, set: (item: Item) => void) => ReactNode
}

export function Rows<Item>({
  label,
  noun,
  description,
  items,
  onChange,
  secrecy,
  blank,
  error,
  children,
}: RowsProps<Item>): ReactNode {
  const list = useRef<HTMLDivElement>(null)
  function add(): void {
    flushSync(() => onChange([...items, blank]))
    list.current?.children[items.length]?.querySelector('input')?.focus()
  }
  return (
    <Box role="group" aria-label={label}>
      <Input.Label component="div">{label}</Input.Label>
      {description && <Input.Description>{description}</Input.Description>}
      <Stack ref={list} gap={6} mt={4}>
        {items.map((item, index) => (
          <Group key={index} gap={6} wrap="nowrap">
            <Box flex={1}>
              {children(item, `${noun} ${index + 1}`, (next) => onChange(items.with(index, next)))}
            </Box>
            {secrecy?.(item, index, `${noun} ${index + 1}`)}
            <ActionIcon
              aria-label={`Remove ${noun} ${index + 1}`}
              onClick={() => onChange(items.toSpliced(index, 1))}
            >
              <IconX size={14} />
            </ActionIcon>
          </Group>
        ))}
        {error && <Input.Error role="alert">{error}</Input.Error>}
        <Button
          size="xs"
          variant="default"
          w="fit-content"
          leftSection={<IconPlus size={13} />}
          onClick={add}
        >
          Add {noun}
        </Button>
      </Stack>
    </Box>
  )
}

export function TextList(props: ListProps<string>): ReactNode {
  return (
    <Rows {...props} blank="">
      {(text, name, set) => <SecretInput plain aria-label={name} value={text} onChange={set} />}
    </Rows>
  )
}

export function PairList(props: ListProps<Pair>): ReactNode {
  return (
    <Rows {...props} blank={['', '']} error={pairProblem(props.items)}>
      {([key, value], name, set) => (
        <SimpleGrid cols={2} spacing={6}>
          <CodeInput
            aria-label={`Name of ${name}`}
            placeholder="Name"
            value={key}
            onChange={(next) => set([next, value])}
          />
          <SecretInput
            plain
            aria-label={`Value of ${name}`}
            placeholder="Value"
            value={value}
            onChange={(next) => set([key, next])}
          />
        </SimpleGrid>
      )}
    </Rows>
  )
}
