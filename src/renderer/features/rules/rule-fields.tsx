import {
  ActionIcon,
  Autocomplete,
  Box,
  Button,
  Checkbox,
  Group,
  Input,
  NativeSelect,
  NumberInput,
  SegmentedControl,
  SimpleGrid,
  Stack,
  Text,
  TextInput,
} from '@mantine/core'
import { IconPlus, IconX } from '@tabler/icons-react'
import { type ReactNode, useDeferredValue, useRef } from 'react'
import { flushSync } from 'react-dom'
import { LIMITS } from '../../../shared/limits.ts'
import { type ArgumentCondition, RULE_ACTIONS, RULE_EFFECTS } from '../../../shared/rules.ts'
import { EFFECT } from '../../../shared/words/effects.ts'
import { useEngine } from '../../services/engine.ts'
import type { RuleDraft } from './draft.ts'
import { ACTION_LOOKS } from './looks.ts'
import classes from './rules.module.css'

export interface Choice {
  value: string
  label: string
}

interface FieldsProps {
  draft: RuleDraft
  edit: (changes: Partial<RuleDraft>) => void
}

const ACTIONS = RULE_ACTIONS.toReversed().map((value) => ({
  value,
  label: ACTION_LOOKS[value].label,
}))
const EFFECT_LABELS = { changes: 'Any change', ...EFFECT }
const EFFECTS = ['changes', ...RULE_EFFECTS.filter((effect) => effect !== 'changes')] as const

function ActionField({ draft, edit }: FieldsProps): ReactNode {
  return (
    <Stack gap={6}>
      <Group gap="sm" h={30}>
        <SegmentedControl
          aria-label="Action"
          data={ACTIONS}
          value={draft.action}
          onChange={(action) => edit({ action })}
        />
        {draft.action === 'limit' && (
          <Group component="label" gap={6}>
            <NumberInput
              w={72}
              allowDecimal={false}
              allowNegative={false}
              value={draft.perMinute}
              onChange={(perMinute) => edit({ perMinute })}
            />
            Calls a minute
          </Group>
        )}
      </Group>
      <Input.Description>{ACTION_LOOKS[draft.action].meaning}</Input.Description>
    </Stack>
  )
}

function ToolField({ draft: { tool, source }, edit }: FieldsProps): ReactNode {
  const query = useDeferredValue(tool.replaceAll('*', ' ').trim())
  const found = useEngine(
    'tools.list',
    { query, source: source || undefined, limit: 50 },
    ['catalog'],
    { keepPrevious: true },
  )
  // A pattern is not a name to complete.
  const names = tool.includes('*') ? [] : found.data?.tools.map((it) => it.native_tool_name)
  return (
    <Autocomplete
      label="Tool"
      description="Its native name. * stands for any characters, as in delete_*."
      placeholder="Any Tool"
      spellCheck={false}
      openOnFocus={false}
      limit={8}
      classNames={{ input: classes.code }}
      data={[...new Set(names)]}
      value={tool}
      onChange={(value) => edit({ tool: value })}
    />
  )
}

function ArgumentFields({ draft: { arguments: rows }, edit }: FieldsProps): ReactNode {
  const list = useRef<HTMLDivElement>(null)
  const set = (at: number, row: ArgumentCondition): void => edit({ arguments: rows.with(at, row) })
  function add(): void {
    flushSync(() => edit({ arguments: [...rows, { pointer: '', glob: '' }] }))
    list.current?.children[rows.length]?.querySelector('input')?.focus()
  }
  return (
    <Box role="group" aria-label="Arguments">
      <Input.Label component="div">Arguments</Input.Label>
      <Input.Description>
        A JSON Pointer, such as /path or /options/force, and a pattern for its value or for any item
        of a list.
      </Input.Description>
      <Stack ref={list} gap={6} mt={6}>
        {rows.map((row, at) => (
          <Group key={at} gap={6} wrap="nowrap">
            <TextInput
              flex={2}
              aria-label={`Pointer ${at + 1}`}
              placeholder="/path"
              classNames={{ input: classes.code }}
              value={row.pointer}
              onChange={({ target }) => set(at, { ...row, pointer: target.value })}
            />
            <Text c="dimmed">matches</Text>
            <TextInput
              flex={3}
              aria-label={`Pattern ${at + 1}`}
              placeholder="*.env"
              classNames={{ input: classes.code }}
              value={row.glob}
              onChange={({ target }) => set(at, { ...row, glob: target.value })}
            />
            <ActionIcon
              aria-label={`Remove argument ${at + 1}`}
              onClick={() => edit({ arguments: rows.toSpliced(at, 1) })}
            >
              <IconX size={14} />
            </ActionIcon>
          </Group>
        ))}
        {rows.length < LIMITS.ruleArguments && (
          <Button
            size="xs"
            variant="default"
            w="fit-content"
            leftSection={<IconPlus size={13} />}
            onClick={add}
          >
            Add argument
          </Button>
        )}
      </Stack>
    </Box>
  )
}

export function RuleFields(
  props: FieldsProps & { agents: Choice[]; sources: Choice[] },
): ReactNode {
  const { draft, edit, agents, sources } = props
  return (
    <Stack gap="md">
      <ActionField draft={draft} edit={edit} />
      <SimpleGrid cols={2} spacing="sm" verticalSpacing={4}>
        <NativeSelect
          label="Agent"
          data={[{ value: '', label: 'Any Agent' }, ...agents]}
          value={draft.agent}
          onChange={({ target }) => edit({ agent: target.value })}
        />
        <NativeSelect
          label="Source"
          data={[{ value: '', label: 'Any Source' }, ...sources]}
          value={draft.source}
          onChange={({ target }) => edit({ source: target.value })}
        />
        <Input.Description style={{ gridColumn: '1 / -1' }}>
          A rule for any Agent binds the Playground too.
        </Input.Description>
      </SimpleGrid>
      <ToolField draft={draft} edit={edit} />
      <Checkbox.Group
        label="Estimated Effect"
        description="Any of these. A Call whose Effect is unknown always matches."
        value={draft.effects}
        onChange={(chosen) => edit({ effects: RULE_EFFECTS.filter((it) => chosen.includes(it)) })}
      >
        <div className={classes.effects}>
          {EFFECTS.map((effect) => (
            <Checkbox key={effect} value={effect} label={EFFECT_LABELS[effect]} />
          ))}
        </div>
      </Checkbox.Group>
      <ArgumentFields draft={draft} edit={edit} />
      <Checkbox
        label="Only a repeat of an unknown Call"
        description="The same Agent, Tool and arguments as a Call whose Outcome is unknown, unless you have marked that it did not run."
        checked={draft.repeat}
        onChange={({ target }) => edit({ repeat: target.checked })}
      />
    </Stack>
  )
}
