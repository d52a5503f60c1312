import type { Feature } from '../../app/feature.ts'

export const feature: Feature = {
  screens: [
    {
      path: '/analytics',
      load: async () => (await import('./analytics-screen.tsx')).AnalyticsScreen,
    },
  ],
}
