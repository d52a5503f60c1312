import type { Question } from '../../../mcp/questions.ts'
import { questionInWords } from '../../../shared/words/rounds.ts'
import { line, lines, paint, type Text } from '../../text.ts'

const TITLES: Record<string, string> = {
  'sampling/createMessage': 'The server asks for a model’s reply:',
  'roots/list': 'The server asks which folders it may use.',
}

export function questionView(question: Question): Text {
  return lines(
    paint('strong', TITLES[question.method] ?? 'The server asks:'),
    ...questionInWords(question).map(({ label, text }) =>
      line('  ', label ? paint('faint', `${label}: `) : '', text.replaceAll('\n', '\n  ')),
    ),
  )
}
