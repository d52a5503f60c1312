import { Group, Text } from '@mantine/core'
import { useState, type ReactNode } from 'react'
import type { ClientServer, ConnectPlan } from '../../../shared/contract/clients.ts'
import { counted } from '../../../shared/text.ts'
import { fateOf, STALE_RULES } from '../../../shared/words/clients.ts'
import { Tag } from '../../components/badges.tsx'
import { BoxList } from '../../components/box-list.tsx'
import { Notice } from '../../components/notice.tsx'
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

export function ServerList({ plan: { servers, combined } }: { plan: ConnectPlan }): ReactNode {
  return (
    <BoxList label="Its servers">
      {servers.map((server, at) => {
        const { name, where, assigned, stays_because: cause, notes, tools } = server
        const remarks = [cause ?? [], notes].flat().join('\n')
        const tone = cause === null ? 'yellow' : 'gray'
        return (
          <li key={at}>
            <Group gap="xs">
              <Text fw={600}>
                <Untrusted text={name} />
              </Text>
              <Tag tone={assigned ? 'green' : tone}>{fateOf(server, combined)}</Tag>
              {where !== null && (
                <Text size="xs" c="dimmed" truncate="start" ta="right" flex={1} title={where}>
                  <bdi>{where}</bdi>
                </Text>
              )}
            </Group>
            {remarks !== '' && (
              <Text component="div" size="xs" c="dimmed" mt={2}>
                <Untrusted text={remarks} block />
              </Text>
            )}
            {tools.length > 0 && <ToolNames tools={tools} />}
          </li>
        )
      })}
    </BoxList>
  )
}

/** The client's permission rules that the new names would pass by. */
export function StaleRules({ plan: { rules } }: { plan: ConnectPlan }): ReactNode {
  return [...Map.groupBy(rules, ({ effect }) => effect)].map(([effect, some]) => (
    <Notice key={effect} tone={effect === 'deny' ? 'blue' : 'yellow'} title={STALE_RULES[effect]}>
      {[...Map.groupBy(some, ({ file }) => file)].map(([file, inFile]) => (
        <div key={file}>
          <Untrusted text={inFile.map(({ rule }) => rule).join('\n')} mono block />
          <Text component="div" size="xs">
            <Untrusted text={`in ${file}`} block />
          </Text>
        </div>
      ))}
    </Notice>
  ))
}
