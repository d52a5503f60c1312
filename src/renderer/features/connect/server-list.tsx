import { Group, Text } from '@mantine/core'
import { useState, type ReactNode } from 'react'
import type { ClientServer } from '../../../shared/contract/clients.ts'
import { counted } from '../../../shared/text.ts'
import { Tag } from '../../components/badges.tsx'
import { BoxList } from '../../components/box-list.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import classes from './connect.module.css'

const OPEN_UP_TO = 4

function ToolNames({ tools }: Pick<ClientServer, 'tools'>): ReactNode {
  const [open, setOpen] = useState(tools.length <= OPEN_UP_TO)
  return (
    <details
      className={classes.names}
      open={open}
      onToggle={(event) => setOpen(event.currentTarget.open)}
    >
      <summary>Names of {counted(tools.length, 'Tool')}</summary>
      {open && (
        <table>
          <thead>
            <tr>
              <th>Old name</th>
              <th>New name</th>
            </tr>
          </thead>
          <tbody>
            {tools.map(({ old_name, new_name }) => (
              <tr key={old_name}>
                <td>
                  <Untrusted text={old_name} mono block />
                </td>
                <td>{new_name ? <Untrusted text={new_name} mono block /> : 'Not offered'}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </details>
  )
}

/** `takeOut`: those that can leave the client are about to. */
export function ServerList({
  servers,
  takeOut,
}: {
  servers: ClientServer[]
  takeOut: boolean
}): ReactNode {
  return (
    <BoxList label="Its servers">
      {servers.map(({ name, assigned, stays_because: cause, taken_out, tools }, at) => (
        <li key={at}>
          <Group gap="xs">
            <Text fw={600}>
              <Untrusted text={name} />
            </Text>
            {assigned && <Tag tone="green">Assigned</Tag>}
            {taken_out && <Tag tone="blue">Taken out of the client</Tag>}
            {!taken_out &&
              (takeOut && cause === null ? (
                <Tag tone="blue">Leaves the client</Tag>
              ) : (
                <Tag tone="gray">Stays in the client</Tag>
              ))}
          </Group>
          {cause !== null && (
            <Text component="div" size="xs" c="dimmed" mt={2}>
              <Untrusted text={cause} block />
            </Text>
          )}
          {tools.length > 0 && <ToolNames tools={tools} />}
        </li>
      ))}
    </BoxList>
  )
}
