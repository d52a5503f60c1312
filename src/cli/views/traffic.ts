import type { TrafficMessage } from '../../shared/contract/traffic.ts'
import { shortened } from '../../shared/text.ts'
import { formatDuration } from '../../shared/words/durations.ts'
import {
  isOfGoodHandshake,
  trafficArrow,
  trafficDetail,
  trafficSize,
  trafficStatus,
  trafficText,
  trafficTitle,
} from '../../shared/words/traffic.ts'
import { line, lines, paint, type Text } from '../text.ts'
import { localTime } from '../time.ts'

interface Layout {
  whole: boolean
  /** Says whose each message is, where several Sources are mixed. */
  named: boolean
}

function timeOf({ at }: TrafficMessage): string {
  return localTime(at) + at.slice(19, 23)
}

/** Columns of fixed width, so that lines which are printed later still line up. */
function row(message: TrafficMessage, named: boolean): Text {
  const { duration_ms, problem, source_name, session } = message
  const flat = (text: string): string => text.replaceAll(/\s+/g, ' ')
  const cell = (text: string, width: number): string =>
    `${shortened(flat(text), width).padEnd(width)}  `
  const when = `${timeOf(message).slice(11)}  `
  const title = `${trafficArrow(message)} ${flat(trafficTitle(message))}`.padEnd(27)
  const what = `${named ? cell(source_name, 12) : ''}${cell(session, 10)}${title}  `
  // A long method takes the room of the status and the duration that a notification lacks.
  const status = trafficStatus(message)
  const took = duration_ms === null ? '' : formatDuration(duration_ms)
  const figures = `${took.padStart(45 - title.length - status.length)}${trafficSize(message).padStart(11)}  `
  const room = (process.stdout.columns || Infinity) - (when + what + status + figures).length
  const said = [message.name, trafficDetail(message)].filter(Boolean).join(' ')
  const isBad = problem !== null && !isOfGoodHandshake(message)
  const detail = shortened(flat(said), Math.max(room, 20))
  return line(paint('faint', when), what, isBad ? paint('bad', status) : status, figures, detail)
}

export function trafficView(messages: readonly TrafficMessage[], { whole, named }: Layout): Text {
  if (messages.length === 0) return 'No Traffic.'
  if (!whole) return lines(...messages.map((message) => row(message, named)))
  const headOf = (it: TrafficMessage): string => timeOf(it) + (named ? `  ${it.source_name}` : '')
  return messages.map((message) => `${trafficText(message, headOf(message))}\n`).join('\n')
}
