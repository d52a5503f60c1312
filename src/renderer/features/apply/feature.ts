import type { Feature } from '../../app/feature.ts'

export const feature: Feature = {
  screens: [
    { path: '/settings/apply', load: async () => (await import('./apply-screen.tsx')).ApplyScreen },
  ],
  actions: [
    {
      label: 'Apply an export',
      keywords: 'team git file sync match prune',
      run: '/settings/apply',
    },
  ],
}
