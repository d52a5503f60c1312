/** The only two channels between the desktop app's window and its main process. */
export const INVOKE_CHANNEL = 'toolwatch:invoke'
export const EVENT_CHANNEL = 'toolwatch:event'
