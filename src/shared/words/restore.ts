import type { Restored } from '../contract/backup.ts'
import { listed } from '../text.ts'

/** What an Agent can call again: "delete_note and send_mail of Shop". */
export function regainedTools({ source_name, tools }: Restored['regained'][number]): string {
  return `${tools ? listed(tools) : 'the Tools'} of ${source_name}`
}
