import { CloseButton, Select } from '@mantine/core'
import type { ComboboxItem, SelectProps } from '@mantine/core'
import { useState } from 'react'
import type { ReactNode } from 'react'
import { PLAYGROUND } from '../../../../shared/domain.ts'
import { Untrusted } from '../../../components/untrusted.tsx'
import { useEngine } from '../../../services/engine.ts'
import { useAgents, useSources } from '../../../services/reads.ts'
import { useFilters } from '../../../services/route.ts'
import { toolKey } from '../../catalog/tool-rows.ts'
import classes from './filters.module.css'

interface FilterSelectProps {
  /** The route's parameter. */
  name: string
  label: string
  /** Undefined while they are read. */
  options: ComboboxItem[] | undefined
  /** The label of a chosen value that is no longer among the options. */
  gone?: string
}

function selectProps(label: string, listWidth = 220): SelectProps {
  return {
    size: 'xs',
    className: classes.select,
    'aria-label': label,
    placeholder: `All ${label}s`,
    searchable: true,
    clearable: true,
    clearSectionMode: 'clear',
    clearButtonProps: { 'aria-label': `Clear the ${label} filter` },
    nothingFoundMessage: `No such ${label}`,
    comboboxProps: { width: listWidth, position: 'bottom-start', keepMounted: false, shadow: 'md' },
  }
}

export function FilterSelect({ name, label, options, gone }: FilterSelectProps): ReactNode {
  const [{ [name]: value }, setFilters] = useFilters()
  const known = options?.find((option) => option.value === value || option.label === value)
  const extra = value && options && !known && gone ? { value, label: gone } : undefined
  return (
    <Select
      {...selectProps(label)}
      data={extra ? [extra, ...(options ?? [])] : options}
      value={(known ?? extra)?.value ?? null}
      onChange={(chosen) => setFilters({ [name]: chosen })}
    />
  )
}

/** A filter that a link set, and that can only be taken off. */
export function FilterChip(chip: { name: string; label: string; text?: string }): ReactNode {
  const [{ [chip.name]: value }, setFilters] = useFilters()
  if (!value) return null
  return (
    <span className={classes.chip}>
      <span className={classes.chipLabel}>{chip.label}</span>
      <span className={classes.chipValue}>{chip.text ?? <Untrusted text={value} mono />}</span>
      <CloseButton
        size="xs"
        aria-label={`Clear the ${chip.label} filter`}
        onClick={() => setFilters({ [chip.name]: null })}
      />
    </span>
  )
}

export function AgentAndSourceFilters(): ReactNode {
  const agents = useAgents().data?.agents
  const sources = useSources().data?.sources
  return (
    <>
      <FilterSelect
        name="agent"
        label="Agent"
        gone="A removed Agent"
        options={
          agents && [...agents, PLAYGROUND].map(({ id, name }) => ({ value: id, label: name }))
        }
      />
      <FilterSelect
        name="source"
        label="Source"
        gone="A forgotten Source"
        options={sources?.map((source) => ({
          value: source.source_id,
          label: source.deleted ? `${source.source_name} (deleted)` : source.source_name,
        }))}
      />
    </>
  )
}

const TOOLS_OFFERED = 50

/** Chooses one Source's Tool, whatever it was called. The engine searches: there may be thousands. */
function ToolSelect(): ReactNode {
  const [{ source, native_tool }, setFilters] = useFilters()
  const [search, setSearch] = useState('')
  const [opened, setOpened] = useState(false)
  const query = search === native_tool ? '' : search
  const { data } = useEngine('tools.list', { source, query, limit: TOOLS_OFFERED }, ['catalog'], {
    enabled: opened,
    keepPrevious: true,
  })
  const tools = new Map(data?.tools.map((tool) => [toolKey(tool), tool]))
  const chosen = native_tool && {
    value: toolKey({ source_id: source ?? '', native_tool_name: native_tool }),
    label: native_tool,
  }
  const options = [...tools].map(([value, tool]) => ({ value, label: tool.native_tool_name }))
  return (
    <Select
      {...selectProps('Tool', 320)}
      data={chosen && !tools.has(chosen.value) ? [chosen, ...options] : options}
      filter={(all) => all.options.filter((option) => 'value' in option && tools.has(option.value))}
      renderOption={({ option }) => (
        <span className={classes.toolOption}>
          <Untrusted text={option.label} mono />
          <span className={classes.chipLabel}>{tools.get(option.value)?.source_name}</span>
        </span>
      )}
      value={chosen ? chosen.value : null}
      onChange={(key) => {
        const tool = key === null ? undefined : tools.get(key)
        setFilters({ source: tool?.source_id ?? source, native_tool: tool?.native_tool_name })
      }}
      onSearchChange={setSearch}
      onDropdownOpen={() => setOpened(true)}
      onDropdownClose={() => setOpened(false)}
    />
  )
}

export function ToolFilters(): ReactNode {
  return (
    <>
      <ToolSelect />
      <FilterChip name="tool" label="Model name" />
    </>
  )
}
