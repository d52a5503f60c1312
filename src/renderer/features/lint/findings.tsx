import { Anchor } from '@mantine/core'
import { IconAlertCircle, IconAlertTriangle, IconCheck } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import type { LintFinding, LintReport } from '../../../shared/contract/lint.ts'
import { Tag } from '../../components/badges.tsx'
import { BoxList } from '../../components/box-list.tsx'
import { Section } from '../../components/page.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import classes from './lint.module.css'

const LEVELS = {
  error: { tone: 'red', icon: IconAlertCircle, children: 'Error' },
  warning: { tone: 'yellow', icon: IconAlertTriangle, children: 'Warning' },
} as const

export function Findings({ findings }: { findings: LintFinding[] }): ReactNode {
  return (
    <BoxList label="Findings">
      {findings.map(({ rule, level, pointer, message, fix, section }) => (
        <li key={`${rule} ${pointer} ${message}`} className={classes.finding}>
          <div className={classes.head}>
            <Tag {...LEVELS[level]} />
            <strong>{rule}</strong>
            <span className={classes.pointer}>
              <Untrusted mono text={pointer} />
            </span>
            <Anchor href={section} target="_blank" rel="noreferrer" title={section} inherit>
              Specification
            </Anchor>
          </div>
          <div>
            <Untrusted block text={message} />
          </div>
          <div className={classes.fix}>{fix}</div>
        </li>
      ))}
    </BoxList>
  )
}

export function PassedRules({ report }: { report: LintReport }): ReactNode {
  const broken = new Set(report.findings.map(({ rule }) => rule))
  const passed = report.rules.filter((rule) => !broken.has(rule))
  // Of a run that was cut short, nobody can say which rules were kept.
  if (report.protocol_versions.length === 0 || broken.has('incomplete')) return null
  return (
    <Section title="Rules kept">
      <ul className={classes.passed}>
        {passed.toSorted().map((rule) => (
          <li key={rule}>
            <IconCheck size={14} />
            {rule}
          </li>
        ))}
      </ul>
    </Section>
  )
}
