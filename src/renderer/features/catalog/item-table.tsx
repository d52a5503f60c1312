import { Text } from '@mantine/core'
import type { ReactNode } from 'react'
import { type ItemType, TYPE_WORDS } from '../../../shared/catalog-items.ts'
import type { Item } from '../../../shared/contract/tools.ts'
import { type Column, DataTable } from '../../components/data-table.tsx'
import type { Rows } from '../../components/row-cursor.ts'
import { Untrusted } from '../../components/untrusted.tsx'
import { navigate } from '../../services/route.ts'
import { useServices } from '../../services/services.ts'
import { itemKey, itemPlaygroundRoute } from './item-rows.ts'
import { useTokenColumn } from './token-column.ts'
import { StateOfTool } from './tool-state.tsx'

function columnsOf(type: ItemType): Column<Item>[] {
  const source: Column<Item> = {
    header: 'Source',
    width: '2.4fr',
    cell: (item) => <Untrusted text={item.source_name} />,
  }
  const name: Column<Item> = {
    header: type === 'prompt' ? 'Native name' : 'URI template',
    width: type === 'prompt' ? '3fr' : '5fr',
    cell: (item) => <Untrusted mono text={item.name} />,
  }
  const description: Column<Item> = {
    header: type === 'instructions' ? 'Beginning' : 'Description',
    width: type === 'instructions' ? '7fr' : '4.6fr',
    hideBelow: { instructions: 0, prompt: 680, template: 900 }[type],
    cell: (item) => (
      <Text span inherit c="dimmed">
        <Untrusted text={item.description?.replaceAll(/\s+/g, ' ') ?? ''} />
      </Text>
    ),
  }
  return [
    ...(type === 'instructions' ? [source, description] : [name, description, source]),
    { header: 'State', width: 160, hideBelow: 440, cell: (item) => <StateOfTool tool={item} /> },
  ]
}

interface ItemTableProps {
  type: ItemType
  rows: Rows<Item>
  selectedKey: string | undefined
  onSelect: (item: Item) => void
}

export function ItemTable({ type, rows, selectedKey, onSelect }: ItemTableProps): ReactNode {
  const { invoke } = useServices()
  const cost = useTokenColumn(rows, itemKey, (items) => invoke('fit.itemTokens', { items }))
  return (
    <DataTable
      label={TYPE_WORDS[type].plural}
      columns={[...columnsOf(type), cost.column]}
      rows={cost.rows}
      rowKey={itemKey}
      selectedKey={selectedKey}
      onSelect={onSelect}
      onOpen={(item) => navigate(itemPlaygroundRoute(item))}
    />
  )
}
