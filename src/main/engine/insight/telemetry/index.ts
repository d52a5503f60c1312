import type { Log } from '../../base/log.ts'
import type { SettingsStore } from '../../base/settings.ts'
import type { Calls } from '../../live/calls/calls.ts'
import type { Checks } from '../../live/checks/checks.ts'
import type { Exporter } from './exporter.ts'

interface TelemetryDeps {
  tenantId: string
  log: Log
  settings: SettingsStore
  checks: Checks
  calls: Calls
}

/** Exports while the setting names a collector. Until then none of OpenTelemetry is loaded. */
export function followTelemetrySetting(deps: TelemetryDeps): () => Promise<void> {
  const { calls, checks, log, settings, tenantId } = deps
  let url: string | null = null
  let exporter: Promise<Exporter | undefined> = Promise.resolve(undefined)

  async function replace(old: typeof exporter, next: string | null): typeof exporter {
    await (await old)?.stop()
    if (next === null) return undefined
    return (await import('./exporter.ts')).createExporter(next, tenantId)
  }

  function exportTo(next: string | null): void {
    if (next === url) return
    url = next
    exporter = replace(exporter, next).catch((error: unknown) => {
      log.error({ err: error }, 'Could not start exporting telemetry')
      return undefined
    })
  }

  exportTo(settings.get().telemetry_url)
  settings.updated.on((next) => exportTo(next.telemetry_url))
  calls.finished.on((call) => {
    if (url !== null) void exporter.then((to) => to?.call(call))
  })
  checks.checked.on(({ source, summary }) => {
    if (url !== null) void exporter.then((to) => to?.check(source, summary))
  })
  return async () => {
    exportTo(null)
    await exporter
  }
}
