import { Code, Stack } from '@mantine/core'
import { IconLinkOff } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { Empty } from '../components/states.tsx'

export function LinkExpired(): ReactNode {
  return (
    <Stack component="main" h="100%">
      <Empty icon={IconLinkOff} title="This link no longer works" level={1}>
        A dashboard link works once, for five minutes, and until Toolwatch restarts. For a new one,
        run <Code>toolwatch open</Code> in a terminal.
      </Empty>
    </Stack>
  )
}
