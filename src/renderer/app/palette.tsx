import { IconSearch } from '@tabler/icons-react'
import { useId, useState } from 'react'
import type { KeyboardEvent, ReactNode } from 'react'
import { Untrusted } from '../components/untrusted.tsx'
import { navigate } from '../services/route.ts'
import { useServices } from '../services/services.ts'
import { showFailureOf } from '../services/toast.ts'
import { usePaletteEntries } from './palette-entries.ts'
import type { Entry } from './palette-entries.ts'
import classes from './palette.module.css'

function reveal(option: HTMLElement | null): void {
  option?.scrollIntoView({ block: 'nearest' })
}

/** Mantine's Spotlight and Combobox do not tell a screen reader which result Enter would choose. */
export function Palette({ onClose }: { onClose: () => void }): ReactNode {
  const { invoke } = useServices()
  const id = useId()
  const [query, setQuery] = useState('')
  const [moved, setMoved] = useState(0)
  const { entries, searching } = usePaletteEntries(query)
  const chosen = Math.min(moved, entries.length - 1)

  function choose({ label, run }: Entry): void {
    onClose()
    if (typeof run === 'string') navigate(run)
    else showFailureOf(label, run(invoke))
  }

  function onKeyDown(event: KeyboardEvent): void {
    const entry = entries[chosen]
    if (!entry || event.nativeEvent.isComposing) return
    if (event.key === 'Enter') choose(entry)
    else if (event.key === 'ArrowDown') setMoved((chosen + 1) % entries.length)
    else if (event.key === 'ArrowUp') setMoved((chosen || entries.length) - 1)
    else return
    event.preventDefault()
  }

  return (
    <>
      <div className={classes.search}>
        <IconSearch size={17} />
        <input
          data-autofocus
          role="combobox"
          aria-label="Search"
          aria-expanded
          aria-controls={id}
          aria-activedescendant={chosen < 0 ? undefined : `${id}-${chosen}`}
          placeholder="Jump to a Source, Tool, Agent or action"
          spellCheck={false}
          value={query}
          onKeyDown={onKeyDown}
          onChange={(event) => {
            setQuery(event.currentTarget.value)
            setMoved(0)
          }}
        />
      </div>
      <div id={id} role="listbox" aria-label="Results" className={classes.results}>
        {entries.map((entry, index) => (
          <div
            key={index}
            id={`${id}-${index}`}
            ref={index === chosen ? reveal : undefined}
            role="option"
            aria-selected={index === chosen}
            onPointerMove={() => setMoved(index)}
            onClick={() => choose(entry)}
          >
            <entry.icon size={16} />
            <Untrusted text={entry.label} />
            <span>{entry.hint}</span>
          </div>
        ))}
      </div>
      {entries.length === 0 && (
        <output className={classes.nothing}>{searching ? 'Searching' : 'Nothing matches.'}</output>
      )}
    </>
  )
}
