import type { ReactNode } from 'react'
import type { Tab } from '../components/route-tabs.tsx'
import type { SlotProps } from './feature.ts'
import { panelsOf } from './features.ts'
import { Lazy } from './lazy.tsx'

/** A slot's panels as tabs for `RouteTabs`. */
export function slotTabs<Name extends keyof SlotProps>(name: Name, props: SlotProps[Name]): Tab[] {
  return panelsOf(name).map(({ id, title = id, load }) => ({
    id,
    title,
    content: <Lazy key={id} id={`${name}/${id}`} load={load} props={props} />,
  }))
}

/** Every panel that features contribute to a slot, one after another. */
export function Slot<Name extends keyof SlotProps>(slot: {
  name: Name
  props: SlotProps[Name]
}): ReactNode {
  return slotTabs(slot.name, slot.props).map((tab) => tab.content)
}
