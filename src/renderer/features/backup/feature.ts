import type { Feature } from '../../app/feature.ts'

export const feature: Feature = {
  actions: [
    {
      label: 'Back up, restore or export',
      keywords: 'backup settings',
      run: '/settings?show=backup',
    },
  ],
  panels: {
    settings: [
      {
        id: 'backup',
        order: 70,
        load: async () => (await import('./backup-panel.tsx')).BackupPanel,
      },
    ],
  },
}
