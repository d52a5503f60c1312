import { CloseButton, Select } from '@mantine/core'
import type { ComboboxItem } from '@mantine/core'
import type { ReactNode } from 'react'
import { PLAYGROUND } from '../../../../shared/domain.ts'
import { Untrusted } from '../../../components/untrusted.tsx'
import { useAgents, useSources } from '../../../services/reads.ts'
import { useFilters } from '../../../services/route.ts'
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

export function FilterSelect({ name, label, options, gone }: FilterSelectProps): ReactNode {
  const [{ [name]: value }, setFilters] = useFilters()
  const known = options?.find((option) => option.value === value || option.label === value)
  const extra = value && options && !known && gone ? { value, label: gone } : undefined
  return (
    <Select
      size="xs"
      className={classes.select}
      aria-label={label}
      placeholder={`All ${label}s`}
      data={extra ? [extra, ...(options ?? [])] : options}
      value={(known ?? extra)?.value ?? null}
      onChange={(chosen) => setFilters({ [name]: chosen })}
      searchable
      clearable
      clearSectionMode="clear"
      clearButtonProps={{ 'aria-label': `Clear the ${label} filter` }}
      nothingFoundMessage={`No such ${label}`}
      comboboxProps={{ width: 220, position: 'bottom-start', keepMounted: false, shadow: 'md' }}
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

export function ToolChips(): ReactNode {
  return (
    <>
      <FilterChip name="tool" label="Model name" />
      <FilterChip name="native_tool" label="Native name" />
    </>
  )
}
