import type { StdioTarget } from '../../../../../shared/contract/target.ts'
import { Channel } from '../../../upstream/channel.ts'
import { stdioTransport } from '../../../upstream/stdio/transport.ts'
import type { MessageDraft } from '../../../upstream/transport.ts'
import type { Answer } from './answers.ts'
import type { Visit } from './visit.ts'

/** What another process of the command answers when this is the first thing that it is asked. */
export async function askFirst(
  target: StdioTarget,
  { options, patience }: Visit,
  draft: MessageDraft,
): Promise<Answer> {
  const channel = new Channel(await stdioTransport(target, options), options)
  const reply = await patience.wait(patience.startMs, channel.ask(draft).reply)
  await channel.close()
  if (reply && reply.kind !== 'fault') return reply
  patience.doubt('A second process of the command did not answer.')
  return { kind: 'unknown' }
}
