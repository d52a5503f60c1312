import type { HeldCall } from '../../shared/contract/held.ts'
import type { Rule } from '../../shared/contract/rules.ts'
import { revealed } from '../../shared/invisible.ts'
import { heldText } from '../../shared/words/held.ts'
import { ruleSentence } from '../../shared/words/rules.ts'
import { fields } from '../table.ts'
import { lines, paint, type Text } from '../text.ts'
import { localTime } from '../time.ts'
import { effectView } from './recorded-calls.ts'

/** A client chooses these, and a line break in one could pass for another field. */
function onOneRow(text: string | null): string | undefined {
  return text === null ? undefined : revealed(text).replaceAll(/[\t\n\r]/g, ' ')
}

function callView(call: HeldCall, rules: Rule[]): Text {
  const asking = call.rule_ids.map((id) => {
    const rule = rules.find((one) => one.id === id)
    return `${id}  ${rule ? ruleSentence(rule) : '(removed since)'}`
  })
  const { repeats_call_id: repeated } = call
  return lines(
    fields({
      Call: paint('strong', call.id),
      Agent: call.agent_name,
      Client: onOneRow(call.client_name),
      Folder: onOneRow(call.folder),
      From: call.remote ?? undefined,
      Source: call.source_name,
      Tool: onOneRow(call.native_tool_name),
      Effect: effectView(call.effect),
      'Held by': lines(...asking),
      Repeats:
        repeated === null ? undefined : paint('warn', `Call ${repeated}, which may have run`),
      Until: localTime(call.expires_at),
      Arguments: heldText(call.arguments_json),
      'Also sent': call.extras_json === null ? undefined : heldText(call.extras_json),
    }),
    call.masked && paint('faint', 'Secrets are masked here, and sent as they are.'),
    '',
  )
}

export function heldView(calls: HeldCall[], rules: Rule[]): Text {
  if (calls.length === 0) return 'No Calls are held.'
  return lines(
    ...calls.map((call) => callView(call, rules)),
    paint('faint', 'Answer with `toolwatch held allow ID` or `toolwatch held decline ID`.'),
  )
}
