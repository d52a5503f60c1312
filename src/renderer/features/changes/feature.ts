import type { Feature } from '../../app/feature.ts'

export const feature: Feature = {
  panels: {
    'source.tab': [
      {
        id: 'changes',
        title: 'Changes',
        order: 20,
        load: async () => (await import('./changes-tab.tsx')).ChangesTab,
      },
    ],
  },
}
