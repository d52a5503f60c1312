import type { Output } from '../../shared/contract/index.ts'
import type { JoinedClient, WrittenClient } from '../../shared/contract/join.ts'
import { byHandSentence, TEAM_FAULTS, writtenSentence } from '../../shared/words/join.ts'
import { line, lines, paint, type Text } from '../text.ts'

export function writtenView(written: WrittenClient): Text {
  const { problem } = written
  if (!problem) return writtenSentence(written)
  return lines(paint('warn', problem.message), byHandSentence(written), '', problem.snippet)
}

/** The token is shown unless a client that was asked for has it. */
export function joinedView(joined: Output<'join.trade'>, showsToken: boolean): Text {
  const { url, token, fingerprint, agent_name: agent, clients } = joined
  return lines(
    `Joined ${url} as the Agent "${agent}".`,
    ...clients.map(writtenView),
    showsToken &&
      lines(
        '',
        'A client reaches the team with this variable and this command. The token is shown only now.',
        '',
        `  TOOLWATCH_TOKEN=${token}`,
        `  toolwatch bridge --url ${url} --fingerprint ${fingerprint}`,
      ),
  )
}

export function teamFaultView({ client, client_name: name, fault }: JoinedClient): Text | false {
  if (!fault) return false
  const { next, updates } = TEAM_FAULTS[fault.code]
  const step = updates ? `toolwatch join --update --client ${client}` : next
  return lines(
    '',
    line(paint('warn', `! ${name}: `), fault.message),
    step !== undefined && `  Next step: ${step}`,
  )
}
