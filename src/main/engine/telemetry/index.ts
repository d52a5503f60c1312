import type { Core } from '../core.ts'
import type { Exporter } from './exporter.ts'

/** Exports while the setting names a collector. Until then none of OpenTelemetry is loaded. */
export function followTelemetrySetting(core: Core): () => Promise<void> {
  const { calls, checks, log, settings, tenantId } = core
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
    const current = (exporter = replace(exporter, next).catch((error: unknown) => {
      log.error({ err: error }, 'Could not start exporting telemetry')
      return undefined
    }))
    calls.onFinished =
      next === null ? undefined : (call) => void current.then((to) => to?.call(call))
    checks.onChecked =
      next === null
        ? undefined
        : (source, check) => void current.then((to) => to?.check(source, check))
  }

  exportTo(settings.get().telemetry_url)
  settings.onUpdate = (next) => exportTo(next.telemetry_url)
  return async () => {
    exportTo(null)
    await exporter
  }
}
