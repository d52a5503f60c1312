import type { appContract } from '../../../../shared/contract/apps.ts'
import type { Handlers } from '../../../../shared/contract/index.ts'
import type { AppsDeps, OpenApps } from './open-apps.ts'

export function appOperations(deps: AppsDeps): Handlers<typeof appContract> {
  let loading: Promise<OpenApps> | undefined
  const apps = (): Promise<OpenApps> =>
    (loading ??= import('./open-apps.ts').then(({ OpenApps }) => new OpenApps(deps)))

  return {
    'apps.open': async (input) => (await apps()).open(input),
    'apps.page': async (input) => (await apps()).page(input),
    'apps.call': async (input) => (await apps()).call(input),
    'apps.read': async (input) => (await apps()).read(input),
    'apps.close': async (input) => (await apps()).close(input),
  }
}
