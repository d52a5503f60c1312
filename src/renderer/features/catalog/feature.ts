import type { Feature } from '../../app/feature.ts'

export const feature: Feature = {
  screens: [
    { path: '/catalog', load: async () => (await import('./catalog-screen.tsx')).CatalogScreen },
  ],
  actions: [
    { label: 'Show incompatible Tools', keywords: 'catalog', run: '/catalog?show=incompatible' },
    { label: 'Show prompts', keywords: 'catalog', run: '/catalog?type=prompt' },
    { label: 'Show resource templates', keywords: 'catalog', run: '/catalog?type=template' },
  ],
}
