import { once } from 'node:events'
import { execa, execaSync } from 'execa'
import { onTestFinished } from 'vitest'

const AS_ROOT = process.getuid?.() === 0
const env = { PATH: `${process.env.PATH}:/usr/sbin:/sbin` }
const UNSHARE = [
  'unshare',
  ...(AS_ROOT ? [] : ['--user', '--map-root-user']),
  ...'--net --pid --fork --kill-child --mount-proc'.split(' '),
]

export const LACKS_NAMESPACES =
  'This needs Linux with `unshare`, `nsenter` and `ip`, and leave to make network namespaces'

export function canMakeNamespaces() {
  const [command, ...args] = [...UNSHARE, 'sh', '-c', 'nsenter -V && ip link add type veth']
  return !execaSync(command, args, { env, reject: false }).failed
}

/** Keeps namespaces alive until its input ends, as it does when this process dies in any way. */
async function hold([command, ...args]) {
  const holder = execa(command, [...args, 'sh', '-c', 'echo $$; exec cat'], { env, reject: false })
  onTestFinished(async () => {
    holder.stdin.end()
    await holder
  })
  const [printed] = await once(holder.stdout, 'data')
  return { pid: holder.pid, pidInside: String(printed).trim() }
}

/**
 * Two network namespaces, joined by a cable and by nothing else. They have no name and share a
 * process namespace of their own, so the kernel ends them, and all that runs there, with the test.
 * Each is `{ address, enter, ip(words) }`, where `enter` goes before a command line.
 */
export async function twoMachines() {
  const own = `/proc/${(await hold(UNSHARE)).pid}/ns`
  const first = [
    'nsenter',
    ...(AS_ROOT ? [] : [`--user=${own}/user`, '--preserve-credentials']),
    `--net=${own}/net`,
    `--mount=${own}/mnt`,
    `--pid=${own}/pid_for_children`,
  ]
  const { pidInside } = await hold([...first, 'unshare', '--net'])
  const machines = [first, [...first, 'nsenter', '--net', '--target', pidInside]].map(
    (enter, at) => ({
      address: `192.0.2.${at + 1}`,
      enter,
      ip: (words) => execa({ env })`${enter} ip ${words.split(' ')}`,
    }),
  )
  await machines[0].ip(`link add name cable type veth peer name cable netns ${pidInside}`)
  for (const { address, ip } of machines) {
    await ip(`address add ${address}/24 dev cable`)
    await ip('link set cable up')
    await ip('link set lo up')
  }
  return machines
}
