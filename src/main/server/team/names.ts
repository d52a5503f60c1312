import type { NetworkInterfaceInfo } from 'node:os'
import { readAddress } from '../../../shared/team/address.ts'

type Interfaces = NodeJS.Dict<Pick<NetworkInterfaceInfo, 'address' | 'family' | 'internal'>[]>

const LOOPBACK_NAMES = ['localhost', '127.0.0.1', '::1']
/** The networks of containers and virtual machines end at this machine. */
const INNER_NETWORK =
  /^(?:docker|br-|veth|virbr|lx[cd]br|cni|podman|flannel|vmnet|vboxnet|bridge1)|virtualbox|vmware/i
const TUNNEL = /^(?:u?tun|tap|wg|tailscale|zt|ppp)/i
const IPV6_LINK_LOCAL = /^fe[89ab]/i

export function isEveryAddress(host: string): boolean {
  return host === '0.0.0.0' || host === '::'
}

/** Where other machines may reach a port that is bound to `0.0.0.0` or `::`, the likeliest first. */
export function outwardAddresses(bound: string, interfaces: Interfaces): string[] {
  return Object.entries(interfaces)
    .flatMap(([name, addresses = []]) =>
      addresses
        .filter(({ family, internal }) => !internal && (family === 'IPv4' || bound === '::'))
        // Such an address means nothing without the name of the member's own interface.
        .filter(({ address }) => !IPV6_LINK_LOCAL.test(address))
        .map(({ address, family }) => {
          const doubts = [
            INNER_NETWORK.test(name),
            address.startsWith('169.254.'),
            TUNNEL.test(name),
            family === 'IPv6',
          ]
          return { address, doubt: doubts.map(Number).join('') }
        }),
    )
    .sort((a, b) => a.doubt.localeCompare(b.doubt))
    .map(({ address }) => address)
}

/** The machine's own names and the `given` ones, each as a URL's host has it. */
export function machineNames(hostname: string, given: (string | undefined)[]): string[] {
  const own = [hostname, `${hostname.split('.')[0]}.local`]
  const hosts = [...given, ...own].flatMap((name) =>
    name?.includes(':') ? name : (readAddress(name ?? '', 0)?.host ?? []),
  )
  return [...new Set([...hosts, ...LOOPBACK_NAMES])].filter((host) => !isEveryAddress(host))
}

/**
 * The host that invites name when the port is bound to every address. A certificate of the user's
 * own is for the names in it, so one of those comes before an address that it lacks.
 */
export function likeliestHost(
  outward: string[],
  given: { subjectAltName: string | undefined; checkIP(ip: string): unknown } | undefined,
): string {
  const named = given?.subjectAltName?.match(/(?<=DNS:)(?!localhost\b)[\w.-]+/)?.[0]
  return outward.find((address) => given?.checkIP(address)) ?? named ?? outward[0] ?? '127.0.0.1'
}
