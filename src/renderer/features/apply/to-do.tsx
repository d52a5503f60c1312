import { Button } from '@mantine/core'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { ApplyResult } from '../../../shared/contract/apply.ts'
import { missingLine, newAgents } from '../../../shared/words/apply.ts'
import { TextLink } from '../../components/link.tsx'
import { Notice } from '../../components/notice.tsx'
import { Untrusted } from '../../components/untrusted.tsx'

export function MissingValues({ missing }: Pick<ApplyResult, 'missing'>): ReactNode {
  if (missing.length === 0) return null
  return (
    <Notice tone="yellow" title="Values to enter in each Connection’s settings">
      {missing.map((value, at) => {
        const name = <Untrusted text={value.connection} />
        return (
          <div key={at} style={{ overflowWrap: 'anywhere' }}>
            {value.source_id ? (
              <TextLink to={`/sources/${value.source_id}?tab=settings`}>{name}</TextLink>
            ) : (
              name
            )}
            : {missingLine(value)}
          </div>
        )
      })}
    </Notice>
  )
}

export function TokensToGive({ changes }: Pick<ApplyResult, 'changes'>): ReactNode {
  const names = newAgents(changes)
  if (names.length === 0) return null
  const open = (
    <Button component={Link} to="/agents" variant="default">
      Open Agents
    </Button>
  )
  return (
    <Notice tone="blue" title="New Agents have no token yet" action={open}>
      <Untrusted text={`Rotate the token of each, or invite it: ${names.join(', ')}.`} block />
    </Notice>
  )
}
