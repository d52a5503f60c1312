import type { Feature } from '../../app/feature.ts'

export const feature: Feature = {
  screens: [
    {
      path: '/playground',
      load: async () => (await import('./playground-screen.tsx')).PlaygroundScreen,
    },
  ],
}
