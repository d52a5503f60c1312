import type { HeldSummary } from '../contract/held.ts'
import { revealed } from '../invisible.ts'
import { counted, shortened } from '../text.ts'

export const HELD = 'A rule holds this Call until you answer. Nothing has been sent.'

/** The view in which a held Call is read and answered. With no id, that of the oldest. */
export function heldRoute(id?: string): string {
  return id === undefined ? '/held' : `/held?call=${id}`
}

export function heldCount(count: number): string {
  return `${counted(count, 'Call')} held`
}

/** An Agent's text for one line of a menu or a notification, where it cannot pose as another line. */
export function oneLine(text: string, length: number): string {
  return shortened(revealed(text).replaceAll(/\s+/g, ' '), length)
}

export function asksToCall({ agent_name, native_tool_name }: HeldSummary): string {
  return `${oneLine(agent_name, 30)} asks to call ${oneLine(native_tool_name, 50)}`
}
