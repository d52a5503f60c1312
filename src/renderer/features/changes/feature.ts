import type { Feature } from '../../app/feature.ts'

export const feature: Feature = {
  panels: {
    'source.banner': [
      { id: 'review', load: async () => (await import('./review-banner.tsx')).ReviewBanner },
    ],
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
