import { Button, Tooltip } from '@mantine/core'
import { useHotkeys } from '@mantine/hooks'
import { IconPlayerPlay, IconPlayerStop, IconRefresh } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import type { Source } from '../../../shared/contract/sources.ts'
import { shortcutLabel } from '../../components/format.ts'
import { Untrusted } from '../../components/untrusted.tsx'
import { useServices } from '../../services/services.ts'
import { showFailureOf } from '../../services/toast.ts'
import { isUnderWay, type Request, useBench, useBenches } from './state/benches.ts'
import { askBeforeRestart } from './state/restart.ts'
import { createRunner } from './state/runs.ts'
import { keyOf, VERBS } from './state/subject.ts'
import classes from './parts/playground.module.css'

interface RunBarProps {
  source: Source
  request: Request
  /** The arguments are a recording that is not what was sent, or the Source cannot be used here. */
  held: boolean
  /** Another Tool was chosen and is about to be shown, so a run would reach the wrong one. */
  isLeaving?: boolean
  /** May ask the user before it starts the run. */
  confirm?: (start: () => void) => Promise<void>
  /** Beside the name. */
  children?: ReactNode
}

export function RunBar(props: RunBarProps): ReactNode {
  const { source, request, held, isLeaving, confirm, children } = props
  const { subject } = request
  const services = useServices()
  const runner = createRunner(services, useBenches(), subject)
  const busy = isUnderWay(useBench(keyOf(subject))?.run)
  const verb = VERBS[subject.kind]
  const restartLabel = `Restart and ${verb.toLowerCase()}`

  function go(restartFirst: boolean): void {
    if (isLeaving || (busy && !restartFirst)) return
    const start = (): void => void runner.start(request, restartFirst ? 'restart' : 'plain')
    const onConfirm = confirm ? (): void => showFailureOf('run', confirm(start)) : start
    if (!restartFirst) return onConfirm()
    const question = { action: restartLabel, onConfirm }
    showFailureOf('restart', askBeforeRestart(services.invoke, source, question))
  }

  const cancel = (): void => showFailureOf('cancel the run', runner.cancel())
  const onKey = (restartFirst: boolean) => (event: KeyboardEvent) => {
    const inDialog = event.target instanceof Element && event.target.closest('[aria-modal]')
    if (!held && !inDialog) go(restartFirst)
  }
  useHotkeys(
    [
      ['mod+Enter', onKey(false)],
      ['mod+shift+Enter', onKey(true)],
      ['mod+.', cancel],
    ],
    [],
    true,
  )

  return (
    <div className={classes.runBar}>
      <div className={classes.named}>
        <h2 title={subject.name}>
          <Untrusted text={subject.name} />
        </h2>
        {children}
      </div>
      {busy && (
        <Tooltip label={shortcutLabel('.')}>
          <Button variant="default" leftSection={<IconPlayerStop size={14} />} onClick={cancel}>
            Cancel
          </Button>
        </Tooltip>
      )}
      <Tooltip label={`Restart the server, Check it and send this (${shortcutLabel('⇧ ↵')})`}>
        <Button
          variant="default"
          disabled={held}
          leftSection={<IconRefresh size={14} />}
          onClick={() => go(true)}
        >
          {restartLabel}
        </Button>
      </Tooltip>
      <Button
        disabled={held}
        aria-disabled={busy || undefined}
        leftSection={<IconPlayerPlay size={14} />}
        rightSection={
          <kbd aria-hidden className={classes.keys}>
            {shortcutLabel('↵')}
          </kbd>
        }
        onClick={() => go(false)}
      >
        {verb}
      </Button>
    </div>
  )
}
