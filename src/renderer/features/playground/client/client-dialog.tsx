import {
  Button,
  Checkbox,
  Group,
  Input,
  Modal,
  NativeSelect,
  SimpleGrid,
  Stack,
} from '@mantine/core'
import { IconAdjustmentsHorizontal } from '@tabler/icons-react'
import { type ReactNode, useState } from 'react'
import { REVISIONS } from '../../../../mcp/eras.ts'
import { CLIENT_NAMES } from '../../../../shared/client-names.ts'
import { CLIENT_PRESETS } from '../../../../shared/client-presets.ts'
import type { Input as InputOf } from '../../../../shared/contract/index.ts'
import type { PlaygroundClient } from '../../../../shared/contract/playground-session.ts'
import type { Source } from '../../../../shared/contract/sources.ts'
import { layOut } from '../../../../shared/lay-out.ts'
import { JsonEditor } from '../../../components/json/json-editor.tsx'
import { TextLink } from '../../../components/link.tsx'
import { ErrorNotice, Notice } from '../../../components/notice.tsx'
import { useAction } from '../../../services/engine.ts'
import { readArguments } from '../form/values.ts'
import { ToolsOnly } from '../parts/held-back.tsx'
import { useSession } from '../state/session.ts'
import { CAPABILITY_SWITCHES } from './capabilities.ts'
import { Roots } from './roots.tsx'
import classes from './client.module.css'

type Change = Omit<InputOf<'playground.setClient'>, 'source'>

const PRESETS = CLIENT_PRESETS.map(({ id }) => ({ value: id, label: CLIENT_NAMES[id] }))

/** Each choice applies at once, since the engine alone knows what a preset comes to. */
function ClientForm({ source, client }: { source: string; client: PlaygroundClient }): ReactNode {
  const [typed, setTyped] = useState<string>()
  const [saved, setSaved] = useState(client)
  const action = useAction('playground.setClient', {
    inlineError: true,
    onSuccess(state, input) {
      setSaved(state.client)
      if (input.capabilities_json !== undefined || input.preset !== undefined) setTyped(undefined)
    },
  })
  const change = (fields: Change, onSuccess?: () => void): void =>
    action.mutate({ source, ...fields }, { onSuccess })
  const read = readArguments(saved.capabilities_json)
  const capabilities = 'value' in read ? read.value : {}
  return (
    <Stack gap="md">
      <Group grow align="start">
        <NativeSelect
          data-autofocus
          label="Preset"
          value={saved.preset ?? ''}
          data={[{ value: '', label: 'None' }, ...PRESETS]}
          onChange={({ target }) => change({ preset: target.value || null })}
        />
        <NativeSelect
          label="Revision"
          value={saved.revision ?? ''}
          data={[{ value: '', label: 'The newest that the server speaks' }, ...REVISIONS]}
          onChange={({ target }) => change({ revision: target.value || null })}
        />
      </Group>
      <Input.Wrapper label="Capabilities" labelElement="div">
        <SimpleGrid cols={3} verticalSpacing={8} my={6}>
          {CAPABILITY_SWITCHES.map(({ label, isOn, set }) => (
            <Checkbox
              key={label}
              label={label}
              checked={isOn(capabilities)}
              onChange={({ target }) =>
                change({ capabilities_json: JSON.stringify(set(capabilities, target.checked)) })
              }
            />
          ))}
        </SimpleGrid>
        <JsonEditor
          className={classes.editor}
          label="Capabilities as JSON"
          value={typed ?? layOut(saved.capabilities_json)}
          onChange={setTyped}
        />
        {typed !== undefined && (
          <Button size="xs" mt={6} onClick={() => change({ capabilities_json: typed })}>
            Apply the JSON
          </Button>
        )}
      </Input.Wrapper>
      <Roots roots={saved.roots} onChange={(roots, onDone) => change({ roots }, onDone)} />
      <ErrorNotice error={action.error} />
      <Button variant="default" ml="auto" onClick={() => change({ preset: null, roots: [] })}>
        Restore defaults
      </Button>
    </Stack>
  )
}

/** Shows which client the Playground plays to this Source, and opens the choice. */
export function ClientButton({ source }: { source: Source }): ReactNode {
  const { source_id: id } = source
  const [opened, setOpened] = useState(false)
  const client = useSession(id, (state) => state.client)
  const isShared = useSession(id, ({ shared }) => shared)
  const chosen = PRESETS.find(({ value }) => value === client?.preset)?.label ?? client?.revision

  function content(): ReactNode {
    if (source.contract === 'strict') return <ToolsOnly source={source} />
    if (!isShared) return client && <ClientForm source={id} client={client} />
    return (
      <Notice tone="blue" title="Everyone shares one session with this server">
        So the Playground cannot play a client of its own. Change who shares it in{' '}
        <TextLink to={`/sources/${id}?tab=settings`}>the Source’s settings</TextLink>.
      </Notice>
    )
  }

  return (
    <>
      <Button
        variant="default"
        leftSection={<IconAdjustmentsHorizontal size={14} />}
        onClick={() => setOpened(true)}
      >
        {chosen ? `As ${chosen}` : 'Client'}
      </Button>
      <Modal
        opened={opened}
        size="lg"
        title="The client that the server sees"
        onClose={() => setOpened(false)}
      >
        {content()}
      </Modal>
    </>
  )
}
