import { Button, Group, NumberInput } from '@mantine/core'
import type { ReactNode } from 'react'
import type { Settings } from '../../../shared/contract/system.ts'
import { askFirst } from '../../components/confirm.ts'
import { useDraft } from '../../services/drafts.ts'
import { useAction } from '../../services/engine.ts'
import { showDone } from '../../services/toast.ts'
import classes from './settings.module.css'

interface NumberSettingProps {
  settings: Settings
  name: 'port' | 'call_retention_days' | 'payload_limit_mib'
  label: string
  /** Said in place of the engine's refusal of a value, which is worded for scripts. */
  range: string
  description: string
  /** What a lower value deletes, which is asked about first. */
  lossWhenLowered?: string
}

function isOutOfRange(error: Error | null, name: string): boolean {
  return error?.message.startsWith(`${name}:`) ?? false
}

export function NumberSetting({
  settings,
  name,
  label,
  range,
  description,
  lossWhenLowered,
}: NumberSettingProps): ReactNode {
  const saved = settings[name]
  const [value, edit, discard] = useDraft<number | string>(`setting ${name}`, saved)
  const update = useAction('settings.update', {
    inlineError: true,
    onSuccess() {
      discard()
      showDone('Saved.')
    },
  })

  function save(): void {
    const onConfirm = (): void => update.mutate({ [name]: Number(value) })
    if (lossWhenLowered === undefined || Number(value) < 1 || Number(value) >= saved) onConfirm()
    else askFirst({ title: 'Keep less?', body: lossWhenLowered, action: 'Keep less', onConfirm })
  }

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault()
        if (value !== saved) save()
      }}
    >
      <NumberInput
        label={label}
        description={description}
        error={
          isOutOfRange(update.error, name)
            ? `Enter a whole number ${range}.`
            : update.error?.message
        }
        allowDecimal={false}
        allowNegative={false}
        value={value}
        onChange={(next) => {
          edit(next)
          update.reset()
        }}
        className={classes.number}
        styles={{ wrapper: { width: 92, margin: 0 } }}
        inputContainer={(input) => (
          <Group gap="xs" className={classes.control}>
            {input}
            {value !== saved && (
              <Button type="submit" loading={update.isPending}>
                Save
              </Button>
            )}
          </Group>
        )}
      />
    </form>
  )
}
