import type { Feature } from '../../app/feature.ts'

export const feature: Feature = {
  panels: {
    'tool.detail': [{ id: 'fit', load: async () => (await import('./tool-fit.tsx')).ToolFit }],
    'agent.summary': [
      { id: 'fit', load: async () => (await import('./agent-summary.tsx')).AgentSummary },
    ],
    'agent.tab': [
      { id: 'fit', title: 'Fit', load: async () => (await import('./fit-tabs.tsx')).AgentFit },
    ],
    'source.tab': [
      {
        id: 'fit',
        title: 'Fit',
        order: 25,
        load: async () => (await import('./fit-tabs.tsx')).SourceFit,
      },
    ],
  },
}
