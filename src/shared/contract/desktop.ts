import { z } from 'zod'
import { nothing, operation } from './operation.ts'

const desktopStatus = z.object({
  start_at_login: z.boolean(),
  /** Without a tray, closing the window quits. */
  has_tray: z.boolean(),
  command_line: z.object({
    path: z.string(),
    installed: z.boolean(),
    /** Whether a terminal finds it by name. */
    on_path: z.boolean(),
  }),
})
export type DesktopStatus = z.output<typeof desktopStatus>

/**
 * Only the desktop app has these; a headless engine refuses them. While the app runs, `/admin`
 * reaches them too, but its owner token can already start any command.
 */
export const desktopContract = {
  'desktop.status': operation(nothing, desktopStatus),
  'desktop.startAtLogin': operation(z.object({ on: z.boolean() }), desktopStatus),
  'desktop.installCommandLine': operation(nothing, desktopStatus),
  'desktop.openLogs': operation(nothing, nothing),
  /** Shows the system's picker. `path` is null when the user cancels. */
  'desktop.choosePath': operation(
    z.object({
      kind: z.enum(['file', 'folder', 'save']),
      title: z.string().optional(),
      default_path: z.string().optional(),
    }),
    z.object({ path: z.string().nullable() }),
  ),
  /** Opens an http or https link in the system browser, as `target="_blank"` does too. */
  'desktop.openLink': operation(z.object({ url: z.string() }), nothing),
}
