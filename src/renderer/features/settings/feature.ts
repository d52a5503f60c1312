import type { Feature } from '../../app/feature.ts'

export const feature: Feature = {
  screens: [
    { path: '/settings', load: async () => (await import('./settings-screen.tsx')).SettingsScreen },
  ],
}
