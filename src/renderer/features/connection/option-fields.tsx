import { NativeSelect, NumberInput, Radio, Stack, Switch } from '@mantine/core'
import type { ReactNode } from 'react'
import { REVISIONS } from '../../../mcp/eras.ts'
import { defaultTimeout } from '../../../shared/words/contracts.ts'
import { SHARE } from '../../../shared/words/sessions.ts'
import { Section } from '../../components/page.tsx'
import { optionsOf, timeoutProblem } from './draft.ts'
import type { FieldsProps } from './draft.ts'

const SWITCHES = [
  {
    key: 'review_changes',
    label: 'Review changes',
    description: 'Withhold each new or changed Tool from Agents until you approve it.',
  },
  {
    key: 'keep_payloads',
    label: 'Keep arguments and results',
    description: 'Store them with each Call, known secrets masked, to read and replay in Tasks.',
  },
  {
    key: 'muted',
    label: 'Mute',
    description: 'Show no notifications about this Source, except for held Calls.',
  },
] as const

function SharingFields({ draft, onChange }: FieldsProps): ReactNode {
  const isCommand = draft.type === 'stdio'
  const isShared = draft.share !== 'session'
  return (
    <>
      <Radio.Group
        label={isCommand ? 'Processes' : 'Sessions with the server'}
        value={draft.share}
        onChange={(share) => onChange({ share })}
      >
        <Stack gap="xs" mt={4}>
          {Object.entries(SHARE).map(([value, { label, meaning }]) => (
            <Radio key={value} value={value} label={label} description={meaning} />
          ))}
        </Stack>
      </Radio.Group>
      {isCommand && (
        <Switch
          label="Follow the client"
          description={
            isShared
              ? 'A shared process never follows a client.'
              : 'Start with the client’s variables, and in its folder unless a working folder is set.'
          }
          disabled={isShared}
          checked={draft.follow_client && !isShared}
          onChange={(event) => onChange({ follow_client: event.currentTarget.checked })}
        />
      )}
    </>
  )
}

/** A Tool Host is always under the strict contract. */
export function OptionFields({
  draft,
  onChange,
  isHost,
}: FieldsProps & { isHost: boolean }): ReactNode {
  const { contract } = optionsOf(draft)
  return (
    <Section title="Behaviour">
      {!isHost && (
        <Radio.Group
          label="Contract"
          value={contract}
          onChange={(chosen) => onChange({ contract: chosen })}
        >
          <Stack gap="xs" mt={4}>
            <Radio
              value="strict"
              label="Strict"
              description="Only the server’s Tools, with text results and current MCP revisions. No redirects, cookies or compression."
            />
            <Radio
              value="extended"
              label="Extended"
              description="All of MCP, as if the client reached the server itself: prompts, resources, questions, images and older revisions too."
            />
          </Stack>
        </Radio.Group>
      )}
      {!isHost && <SharingFields draft={draft} onChange={onChange} />}
      {!isHost && (
        <NativeSelect
          label="Revision of MCP"
          description="With one chosen, a server that wants another fails its Check."
          styles={{ wrapper: { width: 180 } }}
          data={[{ value: '', label: 'Automatic' }, ...REVISIONS]}
          value={draft.revision ?? ''}
          onChange={(event) => onChange({ revision: event.currentTarget.value || null })}
        />
      )}
      <NumberInput
        label="Call timeout, in seconds"
        description={`How long a Call may go without progress. Left empty: ${defaultTimeout(contract)}.`}
        placeholder="Not set"
        error={timeoutProblem(draft)}
        styles={{ wrapper: { width: 120 } }}
        allowNegative={false}
        value={draft.timeout_seconds ?? ''}
        onChange={(value) => onChange({ timeout_seconds: value === '' ? null : value })}
      />
      {SWITCHES.map(({ key, ...words }) => (
        <Switch
          key={key}
          {...words}
          checked={draft[key]}
          onChange={(event) => onChange({ [key]: event.currentTarget.checked })}
        />
      ))}
    </Section>
  )
}
