import { networkInterfaces } from 'node:os'
import { dirname } from 'node:path'
import ipaddr from 'ipaddr.js'
import type { Refusal } from '../../shared/contract/sandbox.ts'
import type { Sandbox } from '../../shared/contract/target.ts'
import { allowsHost, grantProblem, parseHost } from '../../shared/targets/sandbox.ts'
import { isInside, isTooWide } from '../engine/base/folders.ts'
import { readRecord } from '../server/engine-record.ts'
import { SYSTEM, type View } from './view.ts'
import { placeOf, statOf } from './ways.ts'

/** Linux reports `deny CALL PATH`, and macOS `NAME(PID) deny(1) OPERATION PATH`. */
const FILE_LINE = /^(?:deny|.*? deny\(\d+\)) (\S+) (\/.{0,1000})$/
const ADDRESS_LINE = /^deny network-outbound (\S+) \(resolved to /
/** Programs try these in passing, and do without. */
const UNREMARKABLE = /^\/(?:dev|proc|sys)(?:\/|$)|\/__pycache__(?:\/|$)/

/** Any other name that resolves to this machine is refused by the library. */
function isThisMachine(name: string): boolean {
  const bare = name.replaceAll(/[[\]]/g, '')
  if (!ipaddr.isValid(bare)) return /(?:^|\.)localhost$/.test(name)
  const address = ipaddr.process(bare)
  const own = Object.values(networkInterfaces()).flatMap((all) => all ?? [])
  return (
    ['loopback', 'unspecified'].includes(address.range()) ||
    own.some((it) => String(ipaddr.process(it.address)) === String(address))
  )
}

/** Read at each connection, since an engine can start, or move its ports, while a command runs. */
function enginePorts(dataFolder: string): (number | undefined)[] {
  const record = readRecord(dataFolder)
  return record ? [Number(record.url.split(':').at(-1)), record.listen_port] : []
}

/** Undefined if the command may connect. */
export function refusalOfHost(
  host: string,
  port: number | undefined,
  grants: Sandbox,
  dataFolder: string,
): Refusal | undefined {
  const subject = `${/^[^[].*:/.test(host) || host.startsWith(':') ? `[${host}]` : host}:${port}`
  const asked = parseHost(subject)
  const isOpen =
    asked?.isWildcard === false &&
    !(enginePorts(dataFolder).includes(port) && isThisMachine(asked.name))
  if (isOpen && allowsHost(grants, asked)) return undefined
  return { kind: 'host', subject, grant: isOpen ? `${asked.name}:${port}` : null }
}

/** What one of the library's reports comes to. Linux reports attempts to write, and no reads. */
export function refusalIn(line: string, view: View): Refusal | undefined {
  const [, address] = ADDRESS_LINE.exec(line) ?? []
  if (address) return { kind: 'host', subject: address, grant: null }
  const [, operation = '', subject] = FILE_LINE.exec(line) ?? []
  if (!subject || UNREMARKABLE.test(subject) || /metadata|^network/.test(operation))
    return undefined
  const kind = operation.startsWith('file-read') ? 'read' : 'write'
  const path = placeOf(subject)
  const isUnder = (folders: string[]): boolean => folders.some((it) => isInside(path, it))
  const isForbidden = isUnder(view.forbidden)
  const isOwn = view.writable.some(
    (it) => isInside(path, it) && view.forbidden.some((folder) => isInside(it, folder)),
  )
  if (isOwn || (isUnder(view.writable) && !isForbidden)) return undefined
  const makesFolder = operation.startsWith('mkdir')
  // `mkdir -p` tries each folder on the way, and those that it can see are there already.
  const isSeen =
    isUnder(view.readable) || [...view.readable, view.cwd].some((it) => isInside(it, path))
  if (makesFolder && isSeen && statOf(path)) return undefined
  const folder = makesFolder || statOf(path)?.isDirectory() ? path : dirname(path)
  const isOffered =
    !isForbidden && !isTooWide(folder) && !isUnder(SYSTEM) && !grantProblem(kind, folder)
  return { kind, subject, grant: isOffered ? folder : null }
}
