import type { Feature } from '../../app/feature.ts'

export const feature: Feature = {
  actions: [
    { label: 'Open the logs', desktopOnly: true, run: (invoke) => invoke('desktop.openLogs', {}) },
  ],
  panels: {
    settings: [
      {
        id: 'desktop',
        order: 10,
        load: async () => (await import('./desktop-panel.tsx')).DesktopPanel,
      },
    ],
  },
}
