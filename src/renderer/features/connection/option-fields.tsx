import { NumberInput, Radio, Stack, Switch } from '@mantine/core'
import type { ReactNode } from 'react'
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
  { key: 'muted', label: 'Mute', description: 'Show no notifications about this Source.' },
] as const

/** A Tool Host is always under the strict contract. */
export function OptionFields({
  draft,
  onChange,
  isHost,
}: FieldsProps & { isHost: boolean }): ReactNode {
  return (
    <Section title="Behaviour">
      {!isHost && (
        <Radio.Group
          label="Contract"
          value={optionsOf(draft).contract}
          onChange={(contract) => onChange({ contract })}
        >
          <Stack gap="xs" mt={4}>
            <Radio
              value="strict"
              label="Strict"
              description="Current MCP revisions and text results. No redirects, cookies or compression."
            />
            <Radio
              value="extended"
              label="Extended"
              description="Also older revisions, images and other content, and same-origin redirects, as most clients accept."
            />
          </Stack>
        </Radio.Group>
      )}
      <NumberInput
        label="Call timeout, in seconds"
        description="How long a Call may go without progress."
        error={timeoutProblem(draft)}
        styles={{ wrapper: { width: 120 } }}
        allowNegative={false}
        value={draft.timeout_seconds ?? ''}
        onChange={(timeout_seconds) => onChange({ timeout_seconds })}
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
