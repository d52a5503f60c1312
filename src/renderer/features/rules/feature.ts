import type { Feature } from '../../app/feature.ts'

export const feature: Feature = {
  screens: [
    { path: '/rules', load: async () => (await import('./rules-screen.tsx')).RulesScreen },
    { path: '/rules/:id', load: async () => (await import('./rule-screen.tsx')).RuleScreen },
  ],
  actions: [
    {
      label: 'Add a rule',
      keywords: 'new deny ask limit block approve policy rate',
      run: '/rules/new',
    },
  ],
  panels: {
    'agent.tab': [
      {
        id: 'rules',
        title: 'Rules',
        order: 5,
        load: async () => (await import('./agent-rules.tsx')).AgentRules,
      },
    ],
    'tool.detail': [
      {
        id: 'rules',
        order: 10,
        load: async () => (await import('./tool-rules.tsx')).ToolRules,
      },
    ],
  },
}
