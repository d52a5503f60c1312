import { memo, type ReactNode } from 'react'
import { revealed } from '../../../shared/invisible.ts'
import { readable } from '../../../shared/lay-out.ts'
import { chunksOf } from '../../components/json/lay-out.ts'
import { Untrusted } from '../../components/untrusted.tsx'
import { membersIn } from './members.ts'
import classes from './held.module.css'

/** In later chunks an invisible character is written out too, but is no element of its own. */
const MARKED_CHUNKS = 4

function WholeText({ text }: { text: string }): ReactNode {
  return chunksOf(text).map((chunk, at) =>
    at < MARKED_CHUNKS ? (
      <Untrusted key={at} block mono text={chunk.text} />
    ) : (
      <div key={at} className={classes.later}>
        {revealed(chunk.text)}
      </div>
    ),
  )
}

interface WholeJsonProps {
  json: string
  /** Otherwise each member stands by itself, and a string has its line breaks. */
  asJson?: boolean
}

/** JSON that somebody is about to approve: never cut, and with nothing invisible. */
export const WholeJson = memo(function WholeJson({ json, asJson }: WholeJsonProps): ReactNode {
  const members = asJson ? undefined : membersIn(json)
  if (members?.length === 0) return <p className={classes.quiet}>None.</p>
  if (!members) {
    return (
      <div className={classes.json}>
        <WholeText text={readable(json)} />
      </div>
    )
  }
  return (
    <dl className={classes.members}>
      {members.map(({ name, text, isText }, at) => (
        <div key={at}>
          <dt>
            <Untrusted mono text={name} />
            {(!isText || text === '') && <small>{isText ? 'empty text' : 'JSON'}</small>}
          </dt>
          <dd>
            <WholeText text={text} />
          </dd>
        </div>
      ))}
    </dl>
  )
})
