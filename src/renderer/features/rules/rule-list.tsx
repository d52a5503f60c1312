import { ActionIcon } from '@mantine/core'
import { IconTrash } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { Rule } from '../../../shared/contract/rules.ts'
import { ruleSentence } from '../../../shared/words/rules.ts'
import { Tag } from '../../components/badges.tsx'
import { BoxList } from '../../components/box-list.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { routeTo } from '../../services/route.ts'
import { ACTION_LOOKS } from './looks.ts'
import { useRemoval } from './removal.tsx'
import classes from './rules.module.css'

interface RuleListProps {
  rules: readonly Rule[]
  /** The Agent on whose page this is, to which the editor leads back. */
  from?: string
}

export function RuleList({ rules, from }: RuleListProps): ReactNode {
  const askToRemove = useRemoval()
  return (
    <BoxList label="Rules">
      {rules.map((rule) => {
        const { label, tone, icon } = ACTION_LOOKS[rule.action]
        const sentence = ruleSentence(rule)
        return (
          <li key={rule.id} className={classes.rule}>
            <span>
              <Tag tone={tone} icon={icon}>
                {label}
              </Tag>
            </span>
            <Link to={routeTo(`/rules/${rule.id}`, { from })} title="Edit this rule">
              <Untrusted text={sentence} />
            </Link>
            <ActionIcon
              size="sm"
              title="Remove this rule"
              aria-label={`Remove: ${sentence}`}
              onClick={() => askToRemove(rule)}
            >
              <IconTrash size={15} />
            </ActionIcon>
          </li>
        )
      })}
    </BoxList>
  )
}
