import type { Feature } from '../../app/feature.ts'
import { StatusScreen } from './status-screen.tsx'

export const feature: Feature = {
  // The one screen in the first bundle, because the app opens on it.
  screens: [{ path: '/status', load: () => Promise.resolve(StatusScreen) }],
  actions: [
    {
      label: 'Show live sessions',
      keywords: 'clients processes memory',
      run: '/status?tab=sessions',
    },
  ],
}
