import { ipcMain, type WebFrameMain } from 'electron'
import type { OperationAnswer } from '../../shared/contract/index.ts'
import { INVOKE_CHANNEL } from '../../shared/ipc.ts'
import { isOurPage } from './page.ts'

export type Dispatch = (name: string, input: unknown) => Promise<OperationAnswer>

/** Answers our page's top frame and nothing else. Requests wait while the engine starts. */
export function answerWindow(ready: Promise<Dispatch | undefined>): void {
  async function reply(
    sender: WebFrameMain | null,
    name: string,
    input: unknown,
  ): Promise<OperationAnswer> {
    if (!sender || sender.parent || !isOurPage(sender.url))
      return { error: { code: 'unauthorized', message: 'Only the Toolwatch window is answered.' } }
    const dispatch = await ready
    if (!dispatch) return { error: { code: 'unavailable', message: 'Toolwatch is quitting.' } }
    return dispatch(name, input)
  }

  // As text, because the context bridge copies objects a property at a time, within one frame.
  ipcMain.handle(INVOKE_CHANNEL, async ({ senderFrame }, name: unknown, input: unknown) =>
    JSON.stringify(await reply(senderFrame, String(name), input)),
  )
}
