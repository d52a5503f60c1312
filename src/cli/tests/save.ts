import { resolve } from 'node:path'
import { commandLine, counted, listed } from '../../shared/text.ts'
import { withEngine } from '../engine.ts'
import { output } from '../output.ts'
import { line, lines, paint } from '../text.ts'

/** `calls show ID --test FILE [--task]` */
export async function saveAsTest(
  call: string,
  file: string,
  { task = false, name }: { task?: boolean; name?: string },
): Promise<void> {
  const input = { call, task, name, file: resolve(file) }
  const saved = await withEngine(({ invoke }) => invoke('tests.save', input))
  const what = `“${saved.name}”, with ${counted(saved.steps, 'step')},`
  output(saved, () =>
    lines(
      saved.yaml,
      saved.adds ? `Added ${what} to ${file}.` : `Saved ${what} in ${file}.`,
      saved.saved.length > 0 && `Passed from step to step: ${listed(saved.saved)}.`,
      ...saved.notes.map((text) => line(paint('warn', 'Note: '), text)),
      `Run it: ${commandLine('toolwatch', ['test', file])}`,
    ),
  )
}
