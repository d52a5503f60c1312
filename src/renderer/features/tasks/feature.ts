import type { Feature } from '../../app/feature.ts'

export const feature: Feature = {
  screens: [{ path: '/tasks', load: async () => (await import('./tasks-screen.tsx')).TasksScreen }],
  actions: [
    { label: 'Review unknown Outcomes', keywords: 'queue resolve ran', run: '/tasks?view=unknown' },
    { label: 'Show failed Calls', keywords: 'errors tasks', run: '/tasks?outcome=failed' },
  ],
}
