import type { Feature } from '../../app/feature.ts'

export const feature: Feature = {
  panels: {
    settings: [
      {
        id: 'tool-hosts',
        order: 30,
        load: async () => (await import('./hosts-panel.tsx')).HostsPanel,
      },
      {
        id: 'api-tokens',
        order: 31,
        load: async () => (await import('./api-tokens-panel.tsx')).ApiTokensPanel,
      },
    ],
  },
  actions: [
    { label: 'Add a Tool Host', keywords: 'sdk token functions', run: '/settings?add=host' },
    { label: 'Issue an API token', keywords: 'catalog dpop', run: '/settings?add=api-token' },
  ],
}
