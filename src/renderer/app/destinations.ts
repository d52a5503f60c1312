import {
  IconActivity,
  IconBook2,
  IconChartBar,
  IconFlask,
  IconListDetails,
  IconPlayerPlay,
  IconRobot,
  IconSettings,
  IconShieldCheck,
} from '@tabler/icons-react'
import type { Icon } from '@tabler/icons-react'

interface Destination {
  path: string
  label: string
  icon: Icon
  /** The start of other paths that lie under it. */
  holds?: RegExp
}

/** The screens in the sidebar, in order. */
export const DESTINATIONS: readonly Destination[] = [
  {
    path: '/status',
    label: 'Status',
    icon: IconActivity,
    holds: /^\/(sources|connections)/,
  },
  { path: '/catalog', label: 'Catalog', icon: IconBook2 },
  { path: '/playground', label: 'Playground', icon: IconPlayerPlay },
  { path: '/agents', label: 'Agents', icon: IconRobot, holds: /^\/clients/ },
  { path: '/tasks', label: 'Tasks', icon: IconListDetails },
  { path: '/analytics', label: 'Analytics', icon: IconChartBar },
  { path: '/tests', label: 'Tests', icon: IconFlask },
  { path: '/rules', label: 'Rules', icon: IconShieldCheck, holds: /^\/held/ },
  { path: '/settings', label: 'Settings', icon: IconSettings },
]
