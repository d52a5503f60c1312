import { countedOf } from '../../shared/catalog-items.ts'
import type { FitFinding, FitReport, LimitCheck, ToolFit } from '../../shared/contract/fit.ts'
import { FIT_VERDICTS, PROVIDER_NAMES, providerNames } from '../../shared/providers.ts'
import { counted } from '../../shared/text.ts'
import { table } from '../table.ts'
import { line, lines, paint, type Text } from '../text.ts'

function findingText({ providers, verdict, message, fix, pointers, count }: FitFinding): Text {
  const who = providerNames(providers)
  const label = paint(verdict === 'refused' ? 'bad' : 'faint', `${FIT_VERDICTS[verdict]} (${who}):`)
  return lines(
    line('  ', label, ` ${message} ${fix}`),
    paint('faint', `    ${pointers[0]}${count > 1 ? ` and ${count - 1} more` : ''}`),
  )
}

export function toolFitText(tool: ToolFit): Text {
  const name = paint('strong', tool.model_tool_name ?? tool.native_tool_name)
  return lines(
    line(name, `  ${tool.source_name}, about ${counted(tool.tokens, 'token')}`),
    ...tool.findings.map(findingText),
  )
}

function limitText({ message, fix, tools }: LimitCheck): Text {
  return lines(
    line(paint('warn', 'Over a limit: '), message, ' ', fix),
    tools.length > 0 && paint('faint', `  ${tools.join(', ')}`),
  )
}

function summary({ tool_count, tokens, listed, search_mode_tokens }: FitReport): Text {
  const all = `${counted(tool_count, 'Tool')}, about ${counted(tokens, 'token')} (an estimate).`
  if (listed.tokens !== tokens) return `${all} Search mode lists about ${listed.tokens}.`
  return tokens > 10 * search_mode_tokens
    ? `${all} Search mode would list about ${search_mode_tokens}.`
    : all
}

function itemsText({ items, total_tokens }: FitReport): Text {
  return lines(
    table(items, [
      { title: 'Source', cell: (row) => row.source_name },
      { title: 'Beside its Tools', cell: ({ type, count }) => countedOf(type, count) },
      { title: 'Tokens', cell: (row) => row.tokens },
    ]),
    `In all, about ${counted(total_tokens, 'token')}.`,
  )
}

export function fitText(report: FitReport, all: boolean): Text {
  const items = report.items.length > 0 && lines('', itemsText(report))
  if (report.tool_count === 0) return lines('No Tools.', items)
  const over = report.limits.filter(({ ok }) => !ok)
  const faulted = report.tools.filter(({ findings }) => all || findings.length > 0)
  return lines(
    summary(report),
    over.length > 0 ? lines('', ...over.map(limitText)) : 'Within every known limit.',
    '',
    table(report.sources, [
      { title: 'Source', cell: (source) => source.source_name },
      { title: 'Tools', cell: (source) => source.tool_count },
      { title: 'Tokens', cell: (source) => source.tokens },
    ]),
    items,
    '',
    table(report.tools.slice(0, 5), [
      { title: 'Costliest Tools', cell: (tool) => tool.model_tool_name },
      { title: 'Tokens', cell: (tool) => tool.tokens },
    ]),
    '',
    table(report.providers, [
      { title: 'Provider', cell: ({ provider }) => PROVIDER_NAMES[provider] },
      { title: 'Would refuse', cell: ({ refused }) => refused },
      { title: 'Usually adapted', cell: ({ adapted }) => adapted },
    ]),
    faulted.length > 0 && lines('', ...faulted.map(toolFitText)),
  )
}
