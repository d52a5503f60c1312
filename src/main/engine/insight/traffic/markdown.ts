import { revealed } from '../../../../shared/invisible.ts'

/** A run of backticks that nothing in the text can close. */
function backticksFor(text: string, least: number): string {
  let length = least
  for (const [run] of text.matchAll(/`+/g)) length = Math.max(length, run.length + 1)
  return '`'.repeat(length)
}

/** Anybody's text, inside a line. */
export function code(text: string): string {
  const line = revealed(text).replaceAll(/\s+/g, ' ').trim() || ' '
  const ticks = backticksFor(line, 1)
  return ticks.length > 1 ? `${ticks} ${line} ${ticks}` : ticks + line + ticks
}

/** Anybody's text, as a block. */
export function fenced(text: string, language = 'text'): string {
  const fence = backticksFor(text, 3)
  return `${fence}${language}\n${revealed(text)}\n${fence}`
}

export function section(title: string, ...blocks: (string | null | undefined)[]): string {
  return [`## ${title}`, ...blocks].filter(Boolean).join('\n\n')
}
