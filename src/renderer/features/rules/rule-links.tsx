import type { ReactNode } from 'react'
import { ruleSentence } from '../../../shared/words/rules.ts'
import { TextLink } from '../../components/link.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useRules } from '../../services/reads.ts'
import classes from './rules.module.css'

/** Each rule as its sentence, which leads to it. */
export function RuleLinks({ ids }: { ids: readonly string[] }): ReactNode {
  const rules = useRules().data?.rules
  return (
    <ul className={classes.links}>
      {ids.map((id) => {
        const rule = rules?.find((it) => it.id === id)
        return (
          <li key={id}>
            {rule ? (
              <TextLink to={`/rules/${id}`}>
                <Untrusted text={ruleSentence(rule)} />
              </TextLink>
            ) : (
              <span className={classes.quiet}>
                {rules ? 'A rule that has since been changed or removed' : 'A rule'}
              </span>
            )}
          </li>
        )
      })}
    </ul>
  )
}
