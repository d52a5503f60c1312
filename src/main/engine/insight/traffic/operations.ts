import type { Handlers } from '../../../../shared/contract/index.ts'
import type { trafficContract } from '../../../../shared/contract/traffic.ts'

export function trafficOperations(_deps: object): Partial<Handlers<typeof trafficContract>> {
  return {}
}
