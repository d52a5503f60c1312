import type { Feature } from '../../app/feature.ts'

export const feature: Feature = {
  screens: [{ path: '/tests', load: async () => (await import('./tests-screen.tsx')).TestsScreen }],
  actions: [{ label: 'Run a test file', keywords: 'tests yaml regression', run: '/tests' }],
  panels: {
    'call.actions': [
      { id: 'test', order: 40, load: async () => (await import('./save-button.tsx')).SaveCall },
    ],
  },
}
