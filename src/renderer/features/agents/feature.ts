import type { Feature } from '../../app/feature.ts'

export const feature: Feature = {
  screens: [
    { path: '/agents', load: async () => (await import('./agents-screen.tsx')).AgentsScreen },
    { path: '/agents/:id', load: async () => (await import('./agent-screen.tsx')).AgentScreen },
  ],
  actions: [{ label: 'Create an Agent', keywords: 'new add token client', run: '/agents?new=1' }],
}
