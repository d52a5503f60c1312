import type { fitContract } from '../../../../shared/contract/fit.ts'
import type { Handlers } from '../../../../shared/contract/index.ts'
import { ToolwatchError } from '../../../../shared/errors.ts'
import { Meter } from './meter.ts'
import { fitReport, toolFit, type FitDeps } from './report.ts'

export function fitOperations(deps: FitDeps): Handlers<typeof fitContract> {
  const { catalog, sources } = deps
  const meter = new Meter(catalog)
  return {
    async 'fit.tokens'({ tools }) {
      const entries = tools.map(({ source_id, native_tool_name }) => {
        const source = sources.get(source_id)
        return source && catalog.toolsOf(source).get(native_tool_name)
      })
      const measured = await meter.measure(
        entries.filter((tool) => tool !== undefined).filter(({ reasons }) => reasons.length === 0),
      )
      const counts = new Map(measured.map(({ tool, tokens }) => [tool, tokens]))
      return { tokens: entries.map((tool) => (tool && counts.get(tool)) ?? 0) }
    },

    async 'fit.itemTokens'({ items }) {
      const entries = items.map(({ source_id, type, name }) => {
        const source = sources.get(source_id)
        return source && catalog.itemsOf(source, type).find((it) => it.nativeName === name)
      })
      const found = entries.filter((item) => item !== undefined)
      const tokens = await meter.itemTokens(found)
      const counts = new Map(found.map((item, at) => [item, tokens[at]]))
      return { tokens: entries.map((item) => (item && counts.get(item)) ?? 0) }
    },

    async 'fit.tool'({ source, native_tool_name }) {
      const tool = catalog.find(sources.find(source), native_tool_name)
      const [measured] = await meter.measure(tool.reasons.length === 0 ? [tool] : [])
      if (measured) return toolFit(deps, measured, meter)
      const message = `"${native_tool_name}" is incompatible, so it has no model name to measure it under. ${tool.reasons[0]?.message ?? ''}`
      throw new ToolwatchError('invalid_input', message)
    },

    'fit.report': (input) => fitReport(deps, meter, input),
  }
}
