import { join } from 'node:path'
import { type BrowserWindow, dialog, shell } from 'electron'
import type { ParsedInput } from '../../shared/contract/index.ts'
import { ToolwatchError } from '../../shared/errors.ts'

interface Question {
  type: 'question' | 'warning' | 'error'
  message: string
  detail: string
  /** The last is also the answer to Escape. */
  buttons: string[]
}

/** Resolves with the label of the button that was pressed. */
export async function choose(
  window: BrowserWindow,
  question: Question,
): Promise<string | undefined> {
  window.show()
  const { response } = await dialog.showMessageBox(window, {
    ...question,
    title: 'Toolwatch',
    cancelId: question.buttons.length - 1,
    noLink: true,
  })
  return question.buttons[response]
}

/** Resolves with whether the first button was pressed. */
export async function ask(window: BrowserWindow, question: Question): Promise<boolean> {
  return (await choose(window, question)) === question.buttons[0]
}

export async function choosePath(
  window: BrowserWindow,
  { kind, title, default_path }: ParsedInput<'desktop.choosePath'>,
): Promise<string | null> {
  const options = { ...(title && { title }), ...(default_path && { defaultPath: default_path }) }
  if (kind === 'save') {
    const { canceled, filePath } = await dialog.showSaveDialog(window, {
      ...options,
      properties: ['createDirectory', 'showOverwriteConfirmation'],
    })
    return canceled ? null : filePath
  }
  const { filePaths } = await dialog.showOpenDialog(window, {
    ...options,
    // Client configs live in folders whose names start with a dot.
    properties: [kind === 'file' ? 'openFile' : 'openDirectory', 'showHiddenFiles'],
  })
  return filePaths[0] ?? null
}

export async function openLogs(home: string): Promise<void> {
  const folder = join(home, 'logs')
  const failure = await shell.openPath(folder)
  if (failure) throw new ToolwatchError('unavailable', `${folder} could not be opened: ${failure}`)
}
