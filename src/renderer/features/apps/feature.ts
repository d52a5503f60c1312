import type { Feature } from '../../app/feature.ts'

export const feature: Feature = {
  panels: {
    'playground.result': [
      { id: 'app', load: async () => (await import('./tool-app.tsx')).ToolApp },
    ],
  },
}
