import { shortened } from '../shared/text.ts'
import { wantsJson } from './output.ts'
import { render } from './text.ts'

const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏'
const FRAME_MS = 100
const CLEAR_LINE = '\r\u001b[K'

/** Shows a spinner on a terminal's stderr while `work` runs; `relabel` changes its text. */
export async function withProgress<Result>(
  label: string,
  work: (relabel: (label: string) => void) => Promise<Result>,
): Promise<Result> {
  const { stderr } = process
  if (!stderr.isTTY || wantsJson() || process.env.TERM === 'dumb') return work(() => {})
  let shown = label
  let frame = 0
  const timer = setInterval(() => {
    const text = shortened(render(shown).replaceAll(/\s/g, ' '), (stderr.columns || 80) - 3)
    stderr.write(`${CLEAR_LINE}${FRAMES.charAt(frame++ % FRAMES.length)} ${text}`)
  }, FRAME_MS)
  try {
    return await work((next) => (shown = next))
  } finally {
    clearInterval(timer)
    if (frame > 0) stderr.write(CLEAR_LINE)
  }
}
