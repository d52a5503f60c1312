import type { Command } from '../command.ts'
import { withEngine } from '../engine.ts'
import { output } from '../output.ts'

export function register(program: Command): void {
  program
    .command('telemetry')
    .description('Show or set where Calls and Checks are exported as OpenTelemetry')
    .argument('[collector]', "an OTLP/HTTP collector's base URL, or off")
    .example('telemetry http://localhost:4318', 'telemetry off')
    .action(async (collector: string | undefined) => {
      const { telemetry_url: url } = await withEngine(({ invoke }) =>
        collector === undefined
          ? invoke('settings.get', {})
          : invoke('settings.update', { telemetry_url: collector === 'off' ? null : collector }),
      )
      output({ telemetry_url: url }, () =>
        url === null ? 'Telemetry export is off.' : `Calls and Checks are exported to ${url}.`,
      )
    })
}
