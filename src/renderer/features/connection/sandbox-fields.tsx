import { Switch } from '@mantine/core'
import type { ReactNode } from 'react'
import { FOLDER, GRANT_KINDS, GRANTS, isFolderVoid } from '../../../shared/targets/sandbox.ts'
import { GRANT_WORDS, SHARED_FOLDER } from '../../../shared/words/sandbox.ts'
import { Notice } from '../../components/notice.tsx'
import { Section } from '../../components/page.tsx'
import { type FieldsProps, grantsOf } from './draft.ts'
import { CodeInput, PathInput } from './inputs.tsx'
import { Rows } from './list-inputs.tsx'

const LISTS = {
  read: {
    noun: 'folder to read',
    description: `${FOLDER} is the folder of each client’s session.`,
  },
  write: { noun: 'folder to write', description: 'It can read these too.' },
  host: { noun: 'host', description: 'A server that npx or uvx downloads needs its registry.' },
}

export function SandboxFields({ draft, onChange }: FieldsProps): ReactNode {
  return (
    <Section title="Sandbox">
      <Switch
        label="Confine this command"
        description="It then has only the system, its own code, a scratch folder and what you grant. It gets no variables from a client."
        checked={draft.confined}
        onChange={(event) => onChange({ confined: event.currentTarget.checked })}
      />
      {draft.confined &&
        GRANT_KINDS.map((kind) => (
          <Rows
            key={kind}
            {...LISTS[kind]}
            label={GRANT_WORDS[kind].may}
            blank=""
            items={draft[GRANTS[kind].list]}
            onChange={(items) => onChange({ [GRANTS[kind].list]: items })}
          >
            {(text, name, set) =>
              kind === 'host' ? (
                <CodeInput
                  aria-label={name}
                  placeholder="api.example.com:443"
                  value={text}
                  onChange={set}
                />
              ) : (
                <PathInput kind="folder" aria-label={name} value={text} onChange={set} />
              )
            }
          </Rows>
        ))}
      {draft.confined && isFolderVoid(grantsOf(draft), draft.share) && (
        <Notice tone="yellow" title={SHARED_FOLDER}>
          Choose one process for each session, or name the folder itself.
        </Notice>
      )}
    </Section>
  )
}
