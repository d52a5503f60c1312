import type { ReactNode } from 'react'
import type { FitFinding } from '../../../shared/contract/fit.ts'
import { Untrusted } from '../../components/untrusted.tsx'
import classes from './fit.module.css'

export function Findings({ findings }: { findings: FitFinding[] }): ReactNode {
  return (
    <ul className={classes.findings}>
      {findings.map(({ code, message, fix, pointers, count }) => (
        <li key={code}>
          {message} {fix}
          <div className={classes.quiet}>
            <Untrusted mono text={pointers[0] ?? ''} />
            {count > 1 && ` and ${count - 1} more`}
          </div>
        </li>
      ))}
    </ul>
  )
}
