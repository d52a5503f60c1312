import { Button } from '@mantine/core'
import { IconBug } from '@tabler/icons-react'
import { Component } from 'react'
import type { ReactNode } from 'react'
import { messageOf } from '../../shared/errors.ts'
import { Empty } from '../components/states.tsx'

interface State {
  message: string | undefined
}

/** Keeps a fault in one screen or panel from taking the rest of the window with it. */
export class ErrorBoundary extends Component<{ children: ReactNode }, State> {
  override state: State = { message: undefined }

  static getDerivedStateFromError(error: unknown): State {
    return { message: messageOf(error) }
  }

  override render(): ReactNode {
    if (this.state.message === undefined) return this.props.children
    const retry = (
      <Button variant="default" onClick={() => this.setState({ message: undefined })}>
        Retry
      </Button>
    )
    return (
      <Empty icon={IconBug} title="This view could not be shown" action={retry}>
        The fault is in Toolwatch’s window; Checks and Calls go on. {this.state.message}
      </Empty>
    )
  }
}
