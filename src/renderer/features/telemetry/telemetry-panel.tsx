import { Button, Group, TextInput } from '@mantine/core'
import { useState } from 'react'
import type { ReactNode } from 'react'
import { Tag } from '../../components/badges.tsx'
import { Section } from '../../components/page.tsx'
import { useAction, useEngine } from '../../services/engine.ts'

function Collector({ saved }: { saved: string | null }): ReactNode {
  const [url, setUrl] = useState(saved ?? '')
  const update = useAction('settings.update', { inlineError: true })
  const turnsOff = saved !== null && url === saved
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault()
        if (!turnsOff) update.mutate({ telemetry_url: url })
      }}
    >
      <TextInput
        label="Collector URL"
        placeholder="http://localhost:4318"
        value={url}
        error={update.error?.message}
        onChange={(event) => setUrl(event.currentTarget.value)}
        styles={{ wrapper: { flex: 1 } }}
        inputContainer={(input) => (
          <Group gap="xs" align="start">
            {input}
            {turnsOff ? (
              <Button
                key="off"
                variant="default"
                onClick={() => update.mutate({ telemetry_url: null })}
              >
                Stop exporting
              </Button>
            ) : (
              <Button key="on" type="submit" variant="default" disabled={url.trim() === ''}>
                Start exporting
              </Button>
            )}
          </Group>
        )}
      />
    </form>
  )
}

export function TelemetryPanel(): ReactNode {
  const saved = useEngine('settings.get', {}, ['settings']).data?.telemetry_url
  if (saved === undefined) return null
  return (
    <Section
      title="OpenTelemetry"
      description="Sends Calls and Checks to your collector over OTLP, never their arguments or results."
      actions={<Tag tone={saved ? 'green' : 'gray'}>{saved ? 'On' : 'Off'}</Tag>}
    >
      <Collector key={saved} saved={saved} />
    </Section>
  )
}
