import { shortened } from '../shared/text.ts'
import { wantsJson } from './output.ts'
import { render } from './text.ts'

const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏'
const FRAME_MS = 100
const CLEAR_LINE = '\r\u001b[K'

/** Changes a spinner's text. Undefined hides it until the next. */
export type Relabel = (label: string | undefined) => void

function canSpin(): boolean {
  return process.stderr.isTTY && !wantsJson() && process.env.TERM !== 'dumb'
}

/** Makes room for a line of text. The spinner comes back below it. */
export function clearSpinner(): void {
  if (canSpin()) process.stderr.write(CLEAR_LINE)
}

/** Shows a spinner on a terminal's stderr while `work` runs. */
export async function withProgress<Result>(
  label: string,
  work: (relabel: Relabel) => Promise<Result>,
): Promise<Result> {
  const { stderr } = process
  if (!canSpin()) return work(() => {})
  let shown: string | undefined = label
  let frame = 0
  function relabel(next: string | undefined): void {
    if (next === undefined && shown !== undefined && frame > 0) stderr.write(CLEAR_LINE)
    shown = next
  }
  const timer = setInterval(() => {
    if (shown === undefined) return
    const text = shortened(render(shown).replaceAll(/\s/g, ' '), (stderr.columns || 80) - 3)
    stderr.write(`${CLEAR_LINE}${FRAMES.charAt(frame++ % FRAMES.length)} ${text}`)
  }, FRAME_MS)
  try {
    return await work(relabel)
  } finally {
    clearInterval(timer)
    relabel(undefined)
  }
}
