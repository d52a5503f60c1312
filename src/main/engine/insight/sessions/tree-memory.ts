import { execFile } from 'node:child_process'
import { readdir, readFile } from 'node:fs/promises'
import { promisify } from 'node:util'
import { KIB, MIB } from '../../../../shared/limits.ts'
import { SECOND } from '../../../../shared/time.ts'

/** One of the machine's processes. */
export interface ProcessRow {
  pid: number
  parent: number
  /** Its process group, which still ties it to a server after its parent has exited. */
  group?: number
  /** Windows keeps a dead parent's id, and may have given that id to a later process. */
  startedAt?: number
  bytes?: number
}

interface TreeMemory {
  bytes: number
  size: number
}

const WINDOWS_QUERY = `Get-CimInstance Win32_Process | Where-Object CreationDate | ForEach-Object {
  '{0} {1} {2} {3}' -f $_.ProcessId, $_.ParentProcessId, $_.CreationDate.ToFileTimeUtc(), $_.WorkingSetSize
}`.replaceAll('\n', ' ')

async function outputOf(command: string, ...args: string[]): Promise<string> {
  const options = { timeout: 15 * SECOND, maxBuffer: 16 * MIB, windowsHide: true }
  return (await promisify(execFile)(command, args, options)).stdout
}

function fourNumbers(text: string): [number, number, number, number][] {
  return [...text.matchAll(/^ *(\d+) +(\d+) +(\d+) +(\d+)\s*?$/gm)].map(([, a, b, c, d]) => [
    Number(a),
    Number(b),
    Number(c),
    Number(d),
  ])
}

export async function psRows(): Promise<ProcessRow[]> {
  // One -o each: after an `=`, macOS takes the rest of the argument as the column's title.
  const columns = ['pid=', 'ppid=', 'pgid=', 'rss='].flatMap((column) => ['-o', column])
  const rows = fourNumbers(await outputOf('/bin/ps', '-A', ...columns))
  return rows.map(([pid, parent, group, kib]) => ({ pid, parent, group, bytes: kib * KIB }))
}

async function windowsRows(): Promise<ProcessRow[]> {
  const flags = ['-NoProfile', '-NonInteractive', '-Command']
  const rows = fourNumbers(await outputOf('powershell.exe', ...flags, WINDOWS_QUERY))
  return rows.map(([pid, parent, startedAt, bytes]) => ({ pid, parent, startedAt, bytes }))
}

/** Empty for a process that has gone meanwhile, or is not ours to look at. */
function procFile(pid: number, name: string): Promise<string> {
  return readFile(`/proc/${pid}/${name}`, 'latin1').catch(() => '')
}

/** One file at a time, which leaves Node's few I/O threads to the Calls. */
async function linuxRows(): Promise<ProcessRow[]> {
  const rows: ProcessRow[] = []
  for (const pid of (await readdir('/proc')).map(Number).filter(Number.isInteger)) {
    const stat = await procFile(pid, 'stat')
    // The fields follow the program's name, which may itself hold spaces and brackets.
    const [state, parent, group] = stat.slice(stat.lastIndexOf(')') + 2).split(' ')
    if (group && state !== 'Z') rows.push({ pid, parent: Number(parent), group: Number(group) })
  }
  return rows
}

/** The proportional set size, so that the pages which copies of one program share count once. */
async function linuxBytes(pid: number): Promise<number> {
  const found =
    /^Pss:\s+(\d+)/m.exec(await procFile(pid, 'smaps_rollup')) ??
    /^VmRSS:\s+(\d+)/m.exec(await procFile(pid, 'status'))
  return Number(found?.[1] ?? 0) * KIB
}

/** Gives the function that finds a process and all that it has started. Empty once it has gone. */
export function treeFinder(rows: ProcessRow[]): (pid: number) => ProcessRow[] {
  const byPid = new Map(rows.map((row) => [row.pid, row]))
  const byParent = Map.groupBy(rows, (row) => row.parent)
  const byGroup = Map.groupBy(rows, (row) => row.group)
  return (pid) => {
    const root = byPid.get(pid)
    const tree = new Set(root && [root])
    for (const member of tree) {
      for (const row of [byParent, byGroup].flatMap((index) => index.get(member.pid) ?? [])) {
        if ((row.startedAt ?? 0) >= (member.startedAt ?? 0)) tree.add(row)
      }
    }
    return [...tree]
  }
}

/** The memory in use by each of these processes with its descendants. Nothing here blocks. */
export async function measureTrees(pids: number[]): Promise<Map<number, TreeMemory>> {
  const { platform } = process
  const read = platform === 'linux' ? linuxRows : platform === 'win32' ? windowsRows : psRows
  const treeOf = treeFinder(await read())
  const trees = new Map<number, TreeMemory>()
  for (const pid of pids) {
    const members = treeOf(pid)
    let bytes = 0
    for (const member of members) bytes += member.bytes ?? (await linuxBytes(member.pid))
    if (members.length > 0) trees.set(pid, { bytes, size: members.length })
  }
  return trees
}
