import type { Feature } from '../../app/feature.ts'

export const feature: Feature = {
  screens: [
    {
      path: '/clients/team/join',
      load: async () => (await import('./join-screen.tsx')).JoinScreen,
    },
  ],
  actions: [
    { label: 'Join a team', keywords: 'invite member remote leave', run: '/clients/team/join' },
  ],
}
