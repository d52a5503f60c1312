import { dirname } from 'node:path'
import { parse } from 'shell-quote'
import { foldersAbove } from '../engine/base/folders.ts'
import type { View } from './view.ts'
import { statOf } from './ways.ts'

type Access = 'write' | 'read' | 'none'

/** Bubblewrap's arguments for an empty root with the view in it, and those that then seal it. */
function mountsOf({ readable, writable, hidden, links, cwd }: View): [string[], string[]] {
  const wanted = [
    ...writable.map((path): [string, Access] => [path, 'write']),
    ...readable.map((path): [string, Access] => [path, 'read']),
    ...hidden.map((path): [string, Access] => [path, 'none']),
  ].toSorted(([a], [b]) => a.length - b.length)
  const made = new Map<string, Access>()
  const accessAt = (path: string): Access =>
    [path, ...foldersAbove(path), '/'].map((it) => made.get(it)).find(Boolean) ?? 'none'
  const args: string[] = []
  const empty: string[] = []

  for (const [path, access] of wanted) {
    const around = accessAt(path)
    if (access === around || (access === 'read' && around === 'write')) continue
    // A mount point cannot be renamed, which would leave what is hidden under another name.
    const pins = access === 'none' ? foldersAbove(path).toReversed() : []
    for (const pin of pins.filter((it) => accessAt(it) === 'write' && !made.has(it))) {
      args.push('--bind', pin, pin)
      made.set(pin, 'write')
    }
    if (access !== 'none') args.push(access === 'write' ? '--bind' : '--ro-bind', path, path)
    else if (!statOf(path)?.isDirectory()) args.push('--ro-bind', '/dev/null', path)
    else {
      args.push('--tmpfs', path)
      empty.push(path)
    }
    made.set(path, access)
  }
  for (const [link, target] of new Map(links)) {
    if (accessAt(dirname(link)) === 'none') args.push('--symlink', target, link)
  }
  if (accessAt(cwd) === 'none') args.push('--dir', cwd)
  const sealed = made.has('/') ? empty : [...empty, '/']
  return [[...args, '--chdir', cwd], sealed.flatMap((path) => ['--remount-ro', path])]
}

/**
 * Puts the view into the library's command for Linux, in place of the whole file system. The
 * library's own rules hide a folder behind a writable one, so that writes seem to succeed, and
 * leave empty files in a granted folder.
 */
export function withView(wrapped: string, view: View): string[] {
  const words = parse(wrapped).filter((word) => typeof word === 'string')
  const root = words.findIndex((_, at) => words.slice(at, at + 3).join(' ') === '--bind / /')
  const end = words.indexOf('--')
  if (root === -1 || end < root) throw new Error('its library gave an unexpected command')
  const [mounts, seals] = mountsOf(view)
  return words.toSpliced(end, 0, ...seals).toSpliced(root, 3, ...mounts)
}
