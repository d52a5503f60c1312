import { Group, Text } from '@mantine/core'
import type { ReactNode } from 'react'
import { askFirst } from '../../components/confirm.ts'
import { TextLink } from '../../components/link.tsx'
import { ErrorNotice } from '../../components/notice.tsx'
import { Section } from '../../components/page.tsx'
import { PathButton } from '../../components/path-button.tsx'
import { useAction } from '../../services/engine.ts'
import { useFilters } from '../../services/route.ts'
import { showDone } from '../../services/toast.ts'
import { RestoredReport } from './restored.tsx'

function Row({
  title,
  action,
  children,
}: {
  title: string
  action: ReactNode
  children: ReactNode
}): ReactNode {
  return (
    <Group wrap="nowrap">
      <div style={{ flex: 1 }}>
        <Text fw={500}>{title}</Text>
        <Text size="xs" c="dimmed">
          {children}
        </Text>
      </div>
      {action}
    </Group>
  )
}

function saved({ file }: { file: string }): void {
  showDone(`Saved ${file}`)
}

export function BackupPanel(): ReactNode {
  const [{ show }] = useFilters()
  const exporting = useAction('backup.exportTo', { onSuccess: saved })
  const backup = useAction('backup.create', { onSuccess: saved })
  const restore = useAction('backup.restore', { inlineError: true })

  function askToRestore(file: string): void {
    askFirst({
      title: 'Restore this backup?',
      body: 'It replaces every Connection, Agent, setting and Call, once running Calls have finished. The present database is kept in the data folder.',
      action: 'Restore',
      onConfirm: () => restore.mutate({ file }),
    })
  }

  const exportButton = (
    <PathButton
      kind="save"
      title="Export settings"
      suggestion="toolwatch.json"
      loading={exporting.isPending}
      onChoose={(file) => exporting.mutate({ file })}
    >
      Export…
    </PathButton>
  )
  const backupButton = (
    <PathButton
      kind="save"
      title="Back up"
      suggestion="toolwatch-backup.db"
      loading={backup.isPending}
      onChoose={(file) => backup.mutate({ file })}
    >
      Back up…
    </PathButton>
  )
  const restoreButton = (
    <PathButton
      kind="file"
      title="Restore a backup"
      loading={restore.isPending}
      onChoose={askToRestore}
    >
      Restore…
    </PathButton>
  )
  return (
    <Section
      title="Backup"
      description="Neither kind of file holds the secrets in your keychain."
      revealed={show === 'backup'}
    >
      <Row title="Export settings" action={exportButton}>
        Connections, Agents and settings as JSON, to{' '}
        <TextLink to="/connections/import">import</TextLink> elsewhere.
      </Row>
      <Row title="Back up everything" action={backupButton}>
        The whole database, with the arguments and results of Calls.
      </Row>
      <Row title="Restore a backup" action={restoreButton}>
        No revoked token comes back, and commands stay disabled until you review them.
      </Row>
      <ErrorNotice error={restore.error} />
      {restore.data && <RestoredReport restored={restore.data} />}
    </Section>
  )
}
