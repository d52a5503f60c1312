import { NativeSelect, SimpleGrid } from '@mantine/core'
import type { ReactNode } from 'react'
import type { Auth } from '../../../shared/contract/target.ts'
import { CodeInput, SecretInput } from './inputs.tsx'

const MODES: { label: string; blank: Auth }[] = [
  { label: 'None', blank: { mode: 'none' } },
  { label: 'Bearer token', blank: { mode: 'bearer', token: '' } },
  { label: 'API key in a header', blank: { mode: 'api_key', header: 'X-API-Key', key: '' } },
  { label: 'OAuth: sign in with a browser', blank: { mode: 'oauth', grant: 'authorization_code' } },
  { label: 'OAuth: client credentials', blank: { mode: 'oauth', grant: 'client_credentials' } },
]

const KEPT = 'Goes to the system keychain. To read it from a variable instead, write ${env:NAME}.'

function choiceOf(auth: Auth): string {
  return auth.mode === 'oauth' ? auth.grant : auth.mode
}

interface AuthProps {
  auth: Auth
  onChange: (auth: Auth) => void
}

export function AuthFields({ auth, onChange }: AuthProps): ReactNode {
  function choose(index: number): void {
    const blank = MODES[index]?.blank ?? auth
    onChange(auth.mode === 'oauth' && blank.mode === 'oauth' ? { ...auth, ...blank } : blank)
  }
  return (
    <>
      <NativeSelect
        label="Authentication"
        w={260}
        data={MODES.map(({ label, blank }) => ({ label, value: choiceOf(blank) }))}
        value={choiceOf(auth)}
        onChange={(event) => choose(event.currentTarget.selectedIndex)}
      />
      <Credential auth={auth} onChange={onChange} />
    </>
  )
}

function Credential({ auth, onChange }: AuthProps): ReactNode {
  switch (auth.mode) {
    case 'none':
      return null
    case 'bearer':
      return (
        <SecretInput
          required
          label="Token"
          description={KEPT}
          value={auth.token}
          onChange={(token) => onChange({ ...auth, token })}
        />
      )
    case 'api_key':
      return (
        <>
          <CodeInput
            required
            label="Key header"
            value={auth.header}
            onChange={(header) => onChange({ ...auth, header })}
          />
          <SecretInput
            required
            label="API key"
            description={KEPT}
            value={auth.key}
            onChange={(key) => onChange({ ...auth, key })}
          />
        </>
      )
    case 'oauth': {
      const required = auth.grant === 'client_credentials'
      return (
        <>
          <SimpleGrid cols={2} spacing="sm">
            <CodeInput
              label="Client id"
              required={required}
              placeholder={required ? '' : 'Registered for you if empty'}
              value={auth.client_id ?? ''}
              onChange={(text) => onChange({ ...auth, client_id: text || undefined })}
            />
            <SecretInput
              label="Client secret"
              required={required}
              placeholder={required ? '' : 'Optional'}
              value={auth.client_secret ?? ''}
              onChange={(text) => onChange({ ...auth, client_secret: text || undefined })}
            />
          </SimpleGrid>
          <CodeInput
            label="Scope"
            description={required ? undefined : 'You sign in after saving.'}
            placeholder="What the server asks for if empty"
            value={auth.scope ?? ''}
            onChange={(text) => onChange({ ...auth, scope: text || undefined })}
          />
        </>
      )
    }
  }
}
