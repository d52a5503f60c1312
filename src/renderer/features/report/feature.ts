import type { Feature } from '../../app/feature.ts'

export const feature: Feature = {
  actions: [
    { label: 'Show the weekly report', keywords: 'outages downtime', run: '/analytics?tab=report' },
  ],
  panels: {
    'analytics.tab': [
      {
        id: 'report',
        title: 'Report',
        load: async () => (await import('./report-tab.tsx')).ReportTab,
      },
    ],
  },
}
