import { AGENTS, BILLING_NEXT, CRM_SANDBOX, DEPLOYS_NEXT, SOURCES } from './sources.ts'
import { fillerTools } from './tools.ts'
import type { World } from './world.ts'

export interface DemoSizes {
  /** The story's own nine Sources are always there; the rest are filler. */
  sources: number
  tools: number
  calls: number
}

const STORY_SOURCES = Object.keys(SOURCES).length + 1
const STORY_TOOLS = [...Object.values(SOURCES).flat(), ...CRM_SANDBOX].length + 1
const AREAS =
  'Finance Fleet Legal Logistics Marketing People Purchasing Research Retail Stock'.split(' ')
const FILLER_AGENTS = 4

export async function setUp(world: World, sizes: DemoSizes): Promise<void> {
  for (const [name, tools] of Object.entries(SOURCES)) await world.addSource(name, tools)
  for (const { name, share, sources } of AGENTS) await world.addAgent(name, share, sources)

  const count = Math.max(0, sizes.sources - STORY_SOURCES)
  const names = Array.from(
    { length: count },
    (_, at) => `${AREAS[at % AREAS.length]} ${1 + Math.floor(at / AREAS.length)}`,
  )
  for (const [at, name] of names.entries()) {
    const tools = Math.max(1, Math.floor((sizes.tools - STORY_TOOLS + at) / count))
    await world.addSource(name, fillerTools(name.toLowerCase().replace(' ', '_'), tools))
  }
  for (const [number, sources] of Map.groupBy(names, (_, at) => 1 + (at % FILLER_AGENTS))) {
    await world.addAgent(`Worker ${number}`, 0.25, sources)
  }
}

type Event = [hoursAgo: number, happen: (world: World) => Promise<void>]

function outage(name: string, hoursAgo: number, hours: number, down: string): Event[] {
  return [
    [hoursAgo, (world) => world.serve(name, { down })],
    [hoursAgo - hours, (world) => world.serve(name, {})],
  ]
}

const EVENTS: Event[] = [
  ...outage('Warehouse', 578, 5, 'FATAL: the database system is in recovery mode'),
  [500, (world) => world.rename('Tickets', 'Helpdesk')],
  [410, (world) => world.serve('Billing', { tools: BILLING_NEXT })],
  // Its Tools collide with those of CRM Production, so both sets get qualified names.
  [290, (world) => world.addSource('CRM Sandbox', CRM_SANDBOX)],
  [289, (world) => world.assign('Cursor', 'CRM Sandbox')],
  [220, (world) => world.remove('Old Wiki')],
  ...outage('CRM Production', 118, 3, 'Error: the API key has expired'),
  [74, (world) => world.serve('Deploys', { tools: DEPLOYS_NEXT })],
  [73, (world) => world.setCallsAllowed('Deploys', false)],
  [65, (world) => world.setCallsAllowed('Deploys', true)],
  ...outage('Warehouse', 17, 1.5, 'FATAL: too many connections for role "reporting"'),
  [
    0.75,
    (world) => world.serve('Mailer', { down: 'Error: the mail relay refused the login (535)' }),
  ],
]

/** What happens during the month, earliest first. */
export const STORY = EVENTS.toSorted(([a], [b]) => b - a)

/** When Toolwatch itself was not running, in hours ago. */
export const DOWNTIME: [from: number, to: number][] = [
  [470, 438],
  [200, 191],
  [101, 94],
  [9, 8.25],
]
