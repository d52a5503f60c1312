import type { UseQueryResult } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import type { Change } from '../../../shared/contract/history.ts'
import type { Output } from '../../../shared/contract/index.ts'
import { Notice } from '../../components/notice.tsx'
import { QueryView } from '../../components/states.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { ChangeName } from './changed-tools.tsx'
import { SideBySide } from './side-by-side.tsx'
import classes from './changes.module.css'

interface Props {
  tool: Change
  sides: UseQueryResult<Output<'history.definitions'>>
  titles: [before: string, after: string]
  action?: ReactNode
  /** Said under the heading. */
  note?: ReactNode
}

export function ToolDiff({ tool, sides, titles, action, note }: Props): ReactNode {
  return (
    <>
      <header className={classes.heading}>
        <h2>
          <ChangeName {...tool} />
        </h2>
        {action}
      </header>
      {note}
      {tool.changes.length > 0 && (
        <ul className={classes.sentences}>
          {tool.changes.map(({ breaking, message }) => (
            <li key={message}>
              {breaking && <strong>Breaking: </strong>}
              <Untrusted text={message} />
            </li>
          ))}
        </ul>
      )}
      {tool.invisible_characters && (
        <Notice tone="yellow" title="This definition holds invisible characters">
          A model reads them, though a person would not see them. They are marked below.
        </Notice>
      )}
      <QueryView query={sides}>{(data) => <SideBySide {...data} titles={titles} />}</QueryView>
    </>
  )
}
