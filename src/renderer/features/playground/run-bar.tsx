import { Button, Popover, Text, Tooltip } from '@mantine/core'
import { useHotkeys } from '@mantine/hooks'
import { IconPlayerPlay, IconPlayerStop, IconRefresh } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import type { Effect } from '../../../shared/contract/effect.ts'
import type { RecordedCall } from '../../../shared/contract/tasks.ts'
import { askBeforeCutting } from '../../components/ask-before-cutting.tsx'
import { EffectLabel, EffectSummary } from '../../components/effect-summary.tsx'
import { shortcutLabel } from '../../components/format.ts'
import { Untrusted } from '../../components/untrusted.tsx'
import { useServices } from '../../services/services.ts'
import { showFailureOf } from '../../services/toast.ts'
import { type ToolDetail, toolKey } from '../catalog/tool-rows.ts'
import { isUnderWay, type Run, useBenches } from './benches.ts'
import { startOrAsk } from './run-warning.tsx'
import { createRunner } from './runs.ts'
import classes from './playground.module.css'

interface RunBarProps {
  tool: ToolDetail
  agent: string | undefined
  json: string
  effect: Effect
  run: Run | undefined
  replayed: RecordedCall | undefined
  /** The arguments are a recording that is not what was sent, or the server runs only for a client. */
  held: boolean
  /** Another Tool was chosen and is about to be shown, so a run would reach the wrong one. */
  isLeaving: boolean
}

export function RunBar({
  tool,
  agent,
  json,
  effect,
  run,
  replayed,
  held,
  isLeaving,
}: RunBarProps): ReactNode {
  const services = useServices()
  const runner = createRunner(services, useBenches(), toolKey(tool))
  const { source_id: source, native_tool_name } = tool
  const busy = isUnderWay(run)

  function go(restartFirst: boolean): void {
    if (isLeaving || (busy && !restartFirst)) return
    const request = { source, tool: native_tool_name, arguments_json: json, agent }
    const start = (): void => void runner.start(request, restartFirst)
    const onConfirm = (): void =>
      showFailureOf('run', startOrAsk(services.invoke, { tool, effect, replayed, start }))
    if (!restartFirst) return onConfirm()
    const title = `Restart ${tool.source_name}?`
    void askBeforeCutting(services.invoke, { source, title, action: 'Restart and run', onConfirm })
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
      <h2 title={native_tool_name}>
        <Untrusted text={native_tool_name} />
      </h2>
      <Popover position="bottom-start" shadow="md" width={360}>
        <Popover.Target>
          <Button variant="subtle" color="gray" size="xs" mr="auto">
            <Text span inherit fw={400} mr={6}>
              Estimated Effect:
            </Text>
            <EffectLabel effect={effect} />
          </Button>
        </Popover.Target>
        <Popover.Dropdown>
          <EffectSummary effect={effect} />
        </Popover.Dropdown>
      </Popover>
      {busy && (
        <Tooltip label={shortcutLabel('.')}>
          <Button variant="default" leftSection={<IconPlayerStop size={14} />} onClick={cancel}>
            Cancel
          </Button>
        </Tooltip>
      )}
      <Tooltip label={`Restart the server, Check it and repeat the Call (${shortcutLabel('⇧ ↵')})`}>
        <Button
          variant="default"
          disabled={held}
          leftSection={<IconRefresh size={14} />}
          onClick={() => go(true)}
        >
          Restart and run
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
        Run
      </Button>
    </div>
  )
}
