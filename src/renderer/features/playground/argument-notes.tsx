import { IconAlertTriangle } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { Untrusted } from '../../components/untrusted.tsx'
import { pathText } from './form/context.ts'
import type { Problems } from './form/use-problems.ts'
import type { Incomplete } from './state/benches.ts'
import classes from './parts/playground.module.css'

type Why = Incomplete['why']

const INCOMPLETE: Record<Why, string> = {
  masked: 'A secret in these arguments was masked when they were recorded. Replace it to run.',
  cut: 'These arguments were cut when they were recorded. Edit them to run.',
  'not retained': 'The arguments of this Call were not retained. Enter them to run.',
}

interface ArgumentNotesProps {
  error: string | undefined
  incomplete: Why | undefined
  problems: Problems | undefined
}

function notesOf({ error, incomplete, problems }: ArgumentNotesProps): string[] {
  if (incomplete) return [INCOMPLETE[incomplete]]
  if (error) return [error]
  if (problems === null) return ['These arguments could not be checked against the schema.']
  const { missing = [], others = [] } = Object.groupBy(problems ?? [], ({ message }) =>
    message === 'Required.' ? 'missing' : 'others',
  )
  return [
    ...(missing.length > 0
      ? [`Required: ${missing.map(({ path }) => pathText(path)).join(', ')}`]
      : []),
    ...others.map(({ path, message }) =>
      path.length > 0 ? `${pathText(path)}: ${message}` : message,
    ),
  ]
}

/** What is wrong with the arguments. The schema's complaints never stop a Call. */
export function ArgumentNotes(props: ArgumentNotesProps): ReactNode {
  const notes = notesOf(props)
  return (
    <output
      aria-label="Warnings"
      className={classes.notes}
      tabIndex={notes.length > 0 ? 0 : undefined}
    >
      {notes.map((note, at) => (
        <span key={at}>
          <IconAlertTriangle size={13} />
          <Untrusted text={note} />
        </span>
      ))}
    </output>
  )
}
