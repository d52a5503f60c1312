import type { Feature } from '../../app/feature.ts'

export const feature: Feature = {
  screens: [
    // Before the pattern that would match it.
    {
      path: '/sources/new',
      load: async () => (await import('../connection/add-screen.tsx')).AddScreen,
    },
    { path: '/sources/:id', load: async () => (await import('./source-screen.tsx')).SourceScreen },
  ],
  actions: [{ label: 'Add a Connection', keywords: 'new server source', run: '/sources/new' }],
}
