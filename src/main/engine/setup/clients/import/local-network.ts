import ipaddr from 'ipaddr.js'
import type { Target } from '../../../../../shared/contract/target.ts'

const LOCAL_NAME = /^[^.]+$|\.(local|lan|internal|home\.arpa)$/
const PRIVATE_RANGES = new Set(['private', 'uniqueLocal', 'carrierGradeNat'])

/** Whether the URL itself shows that the server, which worked in its client, needs the setting. */
export function isOnLocalNetwork(target: Target): boolean {
  const host = target.type === 'http' && URL.parse(target.url)?.hostname.replaceAll(/[[\]]/g, '')
  if (!host || host === 'localhost') return false
  return ipaddr.isValid(host)
    ? PRIVATE_RANGES.has(ipaddr.process(host).range())
    : LOCAL_NAME.test(host)
}
