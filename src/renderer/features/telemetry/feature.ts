import type { Feature } from '../../app/feature.ts'

export const feature: Feature = {
  panels: {
    settings: [
      {
        id: 'telemetry',
        order: 80,
        load: async () => (await import('./telemetry-panel.tsx')).TelemetryPanel,
      },
    ],
  },
}
