import type { Feature } from '../../app/feature.ts'

export const feature: Feature = {
  panels: {
    'source.banner': [
      {
        id: 'sign-in',
        order: 5,
        load: async () => (await import('./sign-in-panel.tsx')).SignInPanel,
      },
    ],
  },
}
