import type { Settings } from '../../shared/contract/system.ts'
import { counted, formatCount } from '../../shared/text.ts'
import type { Command } from '../command.ts'
import { withEngine } from '../engine.ts'
import { output } from '../output.ts'
import { fields } from '../table.ts'
import type { Text } from '../text.ts'
import { wholeNumber } from '../values.ts'

interface SettingsFlags {
  port?: number
  callRetentionDays?: number
  payloadLimitMib?: number
  notifications?: boolean
}

function settingsView(settings: Settings, engineUrl: string | null): Text {
  const elsewhere = engineUrl !== null && !engineUrl.endsWith(`:${settings.port}`)
  return fields({
    Port: `${settings.port}${elsewhere ? ` (this engine was started at ${engineUrl})` : ''}`,
    'Calls are kept': counted(settings.call_retention_days, 'day'),
    'Payloads are kept': `up to ${formatCount(settings.payload_limit_mib)} MiB`,
    Notifications: settings.notifications ? 'on' : 'off',
    Telemetry: settings.telemetry_url ?? 'off',
  })
}

function showOrChange(flags: SettingsFlags): Promise<void> {
  return withEngine(async ({ invoke }) => {
    // Read first: a new port leaves nothing at the address that this command knows.
    const [before, { url }] = await Promise.all([
      invoke('settings.get', {}),
      invoke('system.status', {}),
    ])
    const settings =
      Object.keys(flags).length === 0
        ? before
        : await invoke('settings.update', {
            port: flags.port,
            call_retention_days: flags.callRetentionDays,
            payload_limit_mib: flags.payloadLimitMib,
            notifications: flags.notifications,
          })
    output(settings, () => settingsView(settings, settings.port === before.port ? url : null))
  })
}

export function register(program: Command): void {
  program
    .command('settings')
    .description('Show the settings, or change those that you name')
    .option('--port <port>', 'listen here; a running engine moves at once', wholeNumber(1, 65_535))
    .option('--call-retention-days <days>', 'delete older Calls', wholeNumber(1, 3650))
    .option('--payload-limit-mib <size>', 'delete the oldest payloads beyond this', wholeNumber(1))
    .option('--notifications', 'let the app raise notifications')
    .option('--no-notifications', 'raise none')
    .example('settings', 'settings --port 7400 --call-retention-days 90')
    .action(showOrChange)
}
