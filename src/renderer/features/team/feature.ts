import type { Feature } from '../../app/feature.ts'

export const feature: Feature = {
  panels: {
    settings: [
      { id: 'team', order: 10, load: async () => (await import('./team-panel.tsx')).TeamPanel },
    ],
  },
  actions: [
    {
      label: 'Serve a team',
      keywords: 'listen port https remote members invite certificate fingerprint',
      run: '/settings?show=team',
    },
  ],
}
