import { Input } from '@mantine/core'
import { useHotkeys } from '@mantine/hooks'
import { IconSearch } from '@tabler/icons-react'
import { useRef } from 'react'
import type { ReactNode } from 'react'
import { useFilters } from '../services/route.ts'

/** Edits the route's `?q=`. "/" focuses it. */
export function SearchBox({ label }: { label: string }): ReactNode {
  const [{ q = '' }, setFilters] = useFilters()
  const input = useRef<HTMLInputElement>(null)
  useHotkeys([['/', () => input.current?.select()]])
  return (
    <Input
      ref={input}
      type="search"
      w={220}
      aria-label={label}
      placeholder={label}
      spellCheck={false}
      leftSection={<IconSearch size={14} />}
      value={q}
      onChange={(event) => setFilters({ q: event.currentTarget.value }, { replace: true })}
    />
  )
}
