import { Anchor, Box, SegmentedControl, Switch } from '@mantine/core'
import type { ReactNode } from 'react'
import { fieldsIn } from '../../../shared/targets/fields.ts'
import { Notice } from '../../components/notice.tsx'
import { useAction } from '../../services/engine.ts'
import { AuthFields } from './auth-fields.tsx'
import { fieldsOf, leavesCredential, targetOf } from './draft.ts'
import type { Draft, FieldsProps } from './draft.ts'
import { CodeInput, PathInput } from './inputs.tsx'
import { PairList, TextList } from './list-inputs.tsx'
import { MissingSecrets, SecrecyToggle, UrlParts } from './secrecy.tsx'

interface TargetProps extends FieldsProps {
  /** What is stored, when editing. */
  saved: Draft | undefined
}

export function TargetFields({ draft, saved, onChange }: TargetProps): ReactNode {
  return (
    <>
      <MissingSecrets draft={draft} />
      <SegmentedControl
        aria-label="Kind of address"
        w="fit-content"
        data={[
          { value: 'http', label: 'Server at a URL' },
          { value: 'stdio', label: 'Local command' },
        ]}
        value={draft.type}
        onChange={(type) => onChange({ type })}
      />
      {draft.type === 'http' ? (
        <HttpFields saved={saved} draft={draft} onChange={onChange} />
      ) : (
        <CommandFields draft={draft} onChange={onChange} />
      )}
    </>
  )
}

function HttpFields({ draft, saved, onChange }: TargetProps): ReactNode {
  return (
    <>
      <Box>
        <CodeInput
          required
          label="URL"
          placeholder="https://example.com/mcp"
          value={draft.url}
          onChange={(url) => onChange({ url })}
        />
        <UrlParts draft={draft} onChange={onChange} />
      </Box>
      {saved && leavesCredential(saved, draft) && (
        <Notice tone="yellow" title="This URL is at another origin">
          The saved credentials do not follow it. Enter them again below, or saving drops them.
        </Notice>
      )}
      <AuthFields
        auth={draft.auth}
        onChange={(auth) => onChange({ auth, credential_given: true })}
      />
      <PairList
        label="Headers"
        noun="header"
        description="Sent with every request. Values are kept secret unless you open their lock."
        items={draft.headers}
        secrecy={([name, text], _, row) => (
          <SecrecyToggle
            draft={draft}
            onChange={onChange}
            name={row}
            field={{ name, text, kind: 'header' }}
          />
        )}
        onChange={(headers) =>
          onChange({
            headers,
            credential_given: draft.credential_given || draft.auth.mode === 'none',
          })
        }
      />
      <PathInput
        kind="file"
        label="CA file"
        description="A PEM certificate to trust, besides those of the system."
        placeholder="Optional"
        value={draft.ca_file}
        onChange={(ca_file) => onChange({ ca_file })}
      />
      <Switch
        label="Allow private network"
        description="For a server at a private address, such as 10.0.0.5. This machine needs no permission."
        checked={draft.allow_private_network}
        onChange={(event) => onChange({ allow_private_network: event.currentTarget.checked })}
      />
    </>
  )
}

function CommandFields({ draft, onChange }: FieldsProps): ReactNode {
  const split = useAction('clients.parse', {
    onSuccess({ connections: [found] }) {
      const { env = [], ...parsed } = found ? fieldsOf(found.target) : {}
      onChange({ ...parsed, cwd: parsed.cwd || draft.cwd, env: [...draft.env, ...env] })
    },
  })
  const fields = fieldsIn(targetOf(draft))
  // A path can hold spaces too, so a whole command line is never split unasked.
  const maybeWholeLine = draft.args.length === 0 && draft.command.trim().includes(' ')
  return (
    <>
      <Box>
        <CodeInput
          required
          label="Command"
          description="Started without a shell, with your login shell’s PATH."
          placeholder="npx"
          value={draft.command}
          onChange={(command) => onChange({ command })}
        />
        {maybeWholeLine && (
          <Anchor
            component="button"
            type="button"
            size="xs"
            onClick={() => split.mutate({ text: draft.command })}
          >
            Split into a command and its arguments
          </Anchor>
        )}
      </Box>
      <TextList
        label="Arguments"
        noun="argument"
        items={draft.args}
        secrecy={(_, at, row) => (
          <SecrecyToggle draft={draft} onChange={onChange} name={row} field={fields[at + 1]} />
        )}
        onChange={(args) => onChange({ args })}
      />
      <PairList
        label="Environment variables"
        noun="variable"
        description="A closed lock keeps a value secret. Write ${env:NAME} to pass on one of your own."
        items={draft.env}
        secrecy={([name, text], _, row) => (
          <SecrecyToggle
            draft={draft}
            onChange={onChange}
            name={row}
            field={{ name, text, kind: 'value' }}
          />
        )}
        onChange={(env) => onChange({ env })}
      />
      <PathInput
        kind="folder"
        label="Working folder"
        placeholder={
          draft.follow_client && draft.share === 'session'
            ? 'The client’s folder if empty'
            : 'Your home folder if empty'
        }
        value={draft.cwd}
        onChange={(cwd) => onChange({ cwd })}
      />
    </>
  )
}
