import { Button, Code, Switch } from '@mantine/core'
import type { ReactNode } from 'react'
import type { DesktopStatus } from '../../../shared/contract/desktop.ts'
import { TextLink } from '../../components/link.tsx'
import { Notice } from '../../components/notice.tsx'
import { Section } from '../../components/page.tsx'
import { QueryView } from '../../components/states.tsx'
import { useAction, useEngine } from '../../services/engine.ts'
import { useServices } from '../../services/services.ts'

export function DesktopPanel(): ReactNode {
  const { desktop } = useServices()
  const query = useEngine('desktop.status', {}, ['settings'], { enabled: desktop })
  if (!desktop) return null
  return (
    <QueryView query={query}>
      {(status) => (
        <>
          <Starting status={status} />
          <CommandLine command={status.command_line} />
          <Logs />
        </>
      )}
    </QueryView>
  )
}

function Starting({ status }: { status: DesktopStatus }): ReactNode {
  const change = useAction('desktop.startAtLogin')
  const closing = status.has_tray
    ? 'Closing the window keeps the gateway running, behind the tray icon.'
    : 'This desktop has no tray, so closing the window quits Toolwatch, once no session is live.'
  return (
    <Section title="Starting and closing" description={closing}>
      <Switch
        label="Start at login"
        checked={change.isPending ? change.variables.on : status.start_at_login}
        onChange={(event) => change.mutate({ on: event.currentTarget.checked })}
      />
      {status.attached_to !== null && (
        <Notice tone="blue" title="This window shows an engine that was already running">
          <div>
            That is process {status.attached_to}. The app takes over once its{' '}
            <TextLink to="/status?tab=sessions">live sessions</TextLink> have ended. Until then,
            quitting the app leaves it running.
          </div>
        </Notice>
      )}
    </Section>
  )
}

function CommandLine({ command }: { command: DesktopStatus['command_line'] }): ReactNode {
  const install = useAction('desktop.installCommandLine')
  const button = (
    <Button variant="default" loading={install.isPending} onClick={() => install.mutate({})}>
      Install the command line
    </Button>
  )
  const path = <Code>{command.path}</Code>
  return (
    <Section
      title="Command line"
      description="Use Toolwatch from a terminal or a script. It needs no Node."
      actions={!command.installed && button}
    >
      {command.installed && command.on_path && (
        <Notice tone="green" title="Installed">
          <div>
            Try <Code>toolwatch status</Code> in a new terminal. The command is at {path}.
          </div>
        </Notice>
      )}
      {command.installed && !command.on_path && (
        <Notice tone="yellow" title="Installed, but not on your PATH">
          <div>The command is at {path}. Add that folder to PATH in your shell’s profile.</div>
        </Notice>
      )}
    </Section>
  )
}

function Logs(): ReactNode {
  const open = useAction('desktop.openLogs')
  return (
    <Section
      title="Logs"
      description="What Toolwatch itself did. A server’s own output is in its Source’s Traffic."
      actions={
        <Button variant="default" onClick={() => open.mutate({})}>
          Open the logs
        </Button>
      }
    />
  )
}
