import { Button } from '@mantine/core'
import { IconTool } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import { Empty } from '../../components/states.tsx'

export function NoTools(): ReactNode {
  const start = (
    <Button component={Link} to="/welcome">
      Add a server
    </Button>
  )
  return (
    <Empty icon={IconTool} title="No Tools yet" action={start}>
      A Source’s Tools appear here after its first successful Check.
    </Empty>
  )
}

export function NoItems({ things }: { things: string }): ReactNode {
  return (
    <Empty title={`No ${things}`}>
      No Source has any. A Connection under the strict contract keeps only its Tools.
    </Empty>
  )
}
