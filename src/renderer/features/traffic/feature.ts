import type { Feature } from '../../app/feature.ts'

export const feature: Feature = {
  panels: {
    'playground.tab': [
      {
        id: 'traffic',
        title: 'Traffic',
        order: 10,
        load: async () => (await import('./traffic-view.tsx')).PlaygroundTraffic,
      },
      {
        id: 'stderr',
        title: 'stderr',
        order: 20,
        load: async () => (await import('./stderr-log.tsx')).StderrLog,
      },
    ],
    'call.actions': [
      { id: 'traffic', order: 90, load: async () => (await import('./call-menu.tsx')).CallMenu },
    ],
  },
}
