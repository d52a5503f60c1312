import { Combobox, Textarea, useCombobox } from '@mantine/core'
import { useDebouncedValue } from '@mantine/hooks'
import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { type ReactNode, useId, useState } from 'react'
import { Untrusted } from '../../../components/untrusted.tsx'
import type { Complete, FieldEditorProps } from './context.ts'
import { useInputProps } from './scalars.tsx'
import classes from './form.module.css'

const PAUSE_MS = 120

/** A text field that offers the server's completions. Any other text is as good. */
export function CompletedEditor(props: FieldEditorProps & { complete: Complete }): ReactNode {
  const { value, path, complete, onChange } = props
  const text = typeof value === 'string' ? value : ''
  const combobox = useCombobox({ onDropdownClose: () => combobox.resetSelectedOption() })
  const [typed] = useDebouncedValue(text, PAUSE_MS)
  // The other fields are part of the question, and they change only between visits.
  const [visit, setVisit] = useState(0)
  const { data, error } = useQuery({
    queryKey: ['completions', useId(), visit, typed],
    queryFn: () => complete(path.join('.'), typed),
    enabled: combobox.dropdownOpened,
    gcTime: 0,
    placeholderData: (before, query) =>
      query?.queryKey[2] === visit ? keepPreviousData(before) : undefined,
  })
  const values = [...new Set(data?.values)].filter((each) => each !== text)
  const isShown = combobox.dropdownOpened && values.length > 0
  return (
    <Combobox
      store={combobox}
      size="xs"
      shadow="md"
      keepMounted={false}
      onOptionSubmit={(chosen) => {
        onChange(chosen)
        combobox.closeDropdown()
      }}
    >
      <Combobox.Target
        withKeyboardNavigation={isShown || !text.includes('\n')}
        withExpandedAttribute
      >
        <Textarea
          {...useInputProps(props)}
          rows={1}
          spellCheck={false}
          classNames={{ input: classes.growing }}
          value={text}
          error={error && `No completions: ${error.message}`}
          onChange={({ target }) => {
            onChange(target.value || undefined)
            combobox.resetSelectedOption()
            combobox.openDropdown()
          }}
          onFocus={() => {
            setVisit(visit + 1)
            combobox.openDropdown()
          }}
          onBlur={() => combobox.closeDropdown()}
          onKeyDown={({ ctrlKey, metaKey, key }) => {
            if (key === 'Enter' && (ctrlKey || metaKey)) combobox.closeDropdown()
          }}
        />
      </Combobox.Target>
      <Combobox.Dropdown hidden={!isShown}>
        <Combobox.Options aria-label="Completions" mah={220} style={{ overflowY: 'auto' }}>
          {values.map((each) => (
            <Combobox.Option key={each} value={each}>
              <Untrusted text={each} />
            </Combobox.Option>
          ))}
        </Combobox.Options>
        {data?.has_more && <Combobox.Footer c="dimmed">Type to see others.</Combobox.Footer>}
      </Combobox.Dropdown>
    </Combobox>
  )
}
