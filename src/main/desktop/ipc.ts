import { ipcMain } from 'electron'
import type { Reply } from '../../shared/contract/index.ts'
import { INVOKE_CHANNEL } from '../../shared/ipc.ts'
import { isOurPage } from './page.ts'

export type Dispatch = (name: string, input: unknown) => Promise<Reply>

/** Answers our page's top frame and nothing else. Requests wait while the engine starts. */
export function answerWindow(ready: Promise<Dispatch | undefined>): void {
  ipcMain.handle(
    INVOKE_CHANNEL,
    async ({ senderFrame }, name: unknown, input: unknown): Promise<Reply> => {
      if (!senderFrame || senderFrame.parent || !isOurPage(senderFrame.url)) {
        return {
          error: { code: 'unauthorized', message: 'Only the Toolwatch window is answered.' },
        }
      }
      const dispatch = await ready
      if (!dispatch) return { error: { code: 'unavailable', message: 'Toolwatch is quitting.' } }
      return dispatch(String(name), input)
    },
  )
}
