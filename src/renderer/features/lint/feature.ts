import type { Feature } from '../../app/feature.ts'

export const feature: Feature = {
  panels: {
    'source.tab': [
      {
        id: 'lint',
        title: 'Lint',
        order: 30,
        load: async () => (await import('./lint-tab.tsx')).LintTab,
      },
    ],
  },
}
