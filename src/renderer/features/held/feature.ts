import type { Feature } from '../../app/feature.ts'

export const feature: Feature = {
  screens: [{ path: '/held', load: async () => (await import('./held-screen.tsx')).HeldScreen }],
  actions: [
    { label: 'Answer held Calls', keywords: 'allow decline approve waiting ask', run: '/held' },
  ],
}
