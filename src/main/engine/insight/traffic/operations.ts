import type { Handlers } from '../../../../shared/contract/index.ts'
import type { trafficContract } from '../../../../shared/contract/traffic.ts'
import { listTraffic, wholeMessage } from './find.ts'
import type { ReportDeps } from './report.ts'

export function trafficOperations(deps: ReportDeps): Handlers<typeof trafficContract> {
  return {
    'traffic.list': (query) => listTraffic(deps, query),
    'traffic.get': ({ source, id }) => ({
      message: wholeMessage(deps, deps.sources.find(source), Number(id)),
    }),
    'traffic.command': async ({ call }) => (await import('./report.ts')).commandFor(deps, call),
    'traffic.report': async ({ call }) => ({
      markdown: (await import('./report.ts')).bugReport(deps, call),
    }),
  }
}
