import type { Feature } from '../../app/feature.ts'

export const feature: Feature = {
  panels: {
    'agent.tab': [
      {
        id: 'why',
        title: 'Why can’t it call this?',
        order: 10,
        load: async () => (await import('./why-tab.tsx')).WhyTab,
      },
    ],
  },
}
