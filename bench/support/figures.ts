export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b)
  const middle = (sorted.length - 1) / 2
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2
}

export function figure(value: number): string {
  return value.toLocaleString(
    'en-US',
    value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 },
  )
}

/** The median, and half the range as a share of it. */
export function withSpread(values: readonly number[]): string {
  const middle = median(values)
  const spread = (Math.max(...values) - Math.min(...values)) / 2 / Math.abs(middle)
  return values.length > 1 ? `${figure(middle)} ±${Math.round(spread * 100)}%` : figure(middle)
}

/** Prints Markdown, which reads well in a terminal and pastes into the docs. */
export function printTable(
  title: string,
  header: readonly string[],
  rows: readonly (readonly string[])[],
): void {
  const widths = header.map((cell, at) =>
    Math.max(cell.length, ...rows.map((row) => row[at]?.length ?? 0)),
  )
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join(' | ')} |`
  const rule = widths.map((width) => '-'.repeat(width))
  console.log(`\n### ${title}\n\n${[header, rule, ...rows].map(line).join('\n')}`)
}

/** A measured ratio and the bound that it has to keep. */
export interface Target {
  work: string
  /** What the ratio is of, such as "mcp-hub's calls/s". */
  of: string
  ratio: number
  atLeast?: number
  atMost?: number
}

export function printTargets(targets: readonly Target[]): void {
  const rows = targets.map(({ work, of, ratio, atLeast = -Infinity, atMost = Infinity }) => [
    work,
    `${figure(ratio)}× ${of}`,
    atMost === Infinity ? `≥ ${figure(atLeast)}×` : `≤ ${figure(atMost)}×`,
    ratio >= atLeast && ratio <= atMost ? 'met' : 'missed',
  ])
  printTable('Targets', ['Work', 'Measured', 'Target', 'Verdict'], rows)
}

/** Measures each contestant once per round, so that drift in the machine touches all alike. */
export async function interleaved<Contestant, Result>(
  contestants: readonly Contestant[],
  rounds: number,
  measure: (contestant: Contestant) => Promise<Result>,
): Promise<Map<Contestant, Result[]>> {
  const results = new Map(contestants.map((one) => [one, [] as Result[]]))
  for (let round = 0; round < rounds; round++) {
    for (const one of round % 2 === 0 ? contestants : contestants.toReversed())
      results.get(one)?.push(await measure(one))
  }
  return results
}
