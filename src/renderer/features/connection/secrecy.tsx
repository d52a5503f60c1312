import { ActionIcon, Button, Group, Text, Tooltip } from '@mantine/core'
import { IconLock, IconLockOpen } from '@tabler/icons-react'
import { createContext, use } from 'react'
import type { ReactNode } from 'react'
import type { StoredSecret } from '../../../shared/contract/secrets.ts'
import { fieldsIn, type FieldValue } from '../../../shared/targets/fields.ts'
import { isRouteWord } from '../../../shared/targets/harmless.ts'
import { secretNamesIn } from '../../../shared/targets/placeholders.ts'
import { Notice } from '../../components/notice.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { targetOf } from './draft.ts'
import type { FieldsProps } from './draft.ts'
import { isSecretIn, toggledMarks } from './marks.ts'

/** Of the Connection that is being edited. Empty until the engine has answered. */
export const StoredSecrets = createContext<StoredSecret[]>([])

interface ToggleProps extends FieldsProps {
  field: FieldValue | undefined
  /** The row, in lower case: "argument 2". */
  name: string
}

function hintFor(secret: boolean): string {
  return secret
    ? 'Secret: hidden, and left out of exports and backups. Click to store it as plain text.'
    : 'Plain text: stored and shown as it is. Click to keep it secret.'
}

/** Shows whether a value will be kept secret, and lets the user decide otherwise. */
export function SecrecyToggle({ draft, onChange, field, name }: ToggleProps): ReactNode {
  const secret = field !== undefined && isSecretIn(draft, field)
  return (
    <Tooltip label={hintFor(secret)} multiline w={260}>
      <ActionIcon
        aria-label={`Keep ${name} secret`}
        aria-pressed={secret}
        disabled={!field?.text}
        {...(secret && { variant: 'light', color: 'blue' })}
        onClick={() => field && onChange(toggledMarks(draft, field))}
      >
        {secret ? <IconLock size={14} /> : <IconLockOpen size={14} />}
      </ActionIcon>
    </Tooltip>
  )
}

/** The same for each path segment and query value of the URL. */
export function UrlParts({ draft, onChange }: FieldsProps): ReactNode {
  const parts = fieldsIn(targetOf(draft)).filter(
    ({ kind, text }) => kind === 'value' && text && text !== draft.url && !isRouteWord(text),
  )
  if (parts.length === 0) return null
  return (
    <Group gap={6} mt={6} role="group" aria-label="Parts of the URL">
      <Text size="xs" c="dimmed">
        Keep secret:
      </Text>
      {parts.map((field, at) => {
        const secret = isSecretIn(draft, field)
        return (
          <Tooltip key={at} label={hintFor(secret)} multiline w={260}>
            <Button
              size="compact-xs"
              maw={200}
              variant={secret ? 'light' : 'default'}
              aria-pressed={secret}
              leftSection={secret ? <IconLock size={12} /> : <IconLockOpen size={12} />}
              onClick={() => onChange(toggledMarks(draft, field))}
            >
              {field.text}
            </Button>
          </Tooltip>
        )
      })}
    </Group>
  )
}

/** Names them all, since a placeholder inside a URL or an argument has no field of its own. */
export function MissingSecrets({ draft }: Pick<FieldsProps, 'draft'>): ReactNode {
  const used = secretNamesIn(targetOf(draft))
  const missing = use(StoredSecrets).filter(
    (it) => it.state === 'missing' && used.includes(it.name),
  )
  if (missing.length === 0) return null
  return (
    <Notice tone="yellow" title="Secrets are missing">
      This machine does not hold them for this server, and a backup carries none. Enter again:
      <Untrusted text={missing.map(({ place }) => place).join(', ')} />
    </Notice>
  )
}
