import { mkdirSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { FOLDER, pathAfter } from '../../shared/targets/sandbox.ts'
import { isInside, isTooWide, TEST_FILES_FOLDER } from '../engine/base/folders.ts'
import type { Order } from '../engine/upstream/sandbox/messages.ts'
import { dataFolder as dataFolderOf } from '../server/data-folder.ts'
import { readRecord } from '../server/engine-record.ts'
import { CannotStart } from './cannot-start.ts'
import { codeOf, passesWritableLink } from './program.ts'
import { placeOf, type Way, wayTo } from './ways.ts'

/** Where the operating system and its package managers keep programs and settings for every user. */
export const SYSTEM =
  process.platform === 'darwin'
    ? '/System /bin /sbin /usr /etc /dev /Library/Apple /Library/Developer /Library/Frameworks /Library/Java /var/db/timezone /var/select /opt/homebrew /opt/local /nix/store'.split(
        ' ',
      )
    : '/usr /bin /sbin /lib /lib32 /lib64 /etc /sys /nix/store /gnu/store /run/current-system /home/linuxbrew/.linuxbrew'.split(
        ' ',
      )

/** The file system as a confined command has it. Every path is a real one. */
export interface View {
  readable: string[]
  writable: string[]
  /** Absent even where a wider path is readable. A narrower one shows through. */
  hidden: string[]
  /** What no grant can open. */
  forbidden: string[]
  /** The symbolic links by which it may name those paths. */
  links: Way['links']
  cwd: string
}

export interface Setting {
  program: string
  path: string
  dataFolder: string
  /** Its scratch and temporary folders. */
  own: string[]
  /** What the sandbox itself runs inside. */
  tools: string[]
}

function forbiddenPaths(dataFolder: string): string[] {
  const shared = process.env.XDG_DATA_HOME || join(homedir(), '.local/share')
  const keychains = [
    join(shared, 'keyrings'),
    join(shared, 'kwalletd'),
    join(homedir(), 'Library/Keychains'),
  ]
  // Whoever names another data folder for a trial still has tokens in the usual one.
  const ours = [dataFolder, dataFolderOf({})].flatMap((it) => [it, readRecord(it)?.tls_key ?? []])
  // The folder above this process's own holds the temporary folders of other sandboxes.
  return [...new Set([...ours.flat(), dirname(process.cwd()), ...keychains].map(placeOf))]
}

/** Nothing for `${folder}` where it has no meaning. */
function grantedWay(
  grant: string,
  folder: string | undefined,
  isForbidden: (way: Way) => boolean,
): Way[] {
  const inFolder = pathAfter(FOLDER, grant)
  if (inFolder !== undefined) {
    const [root, way] = folder ? [wayTo(folder), wayTo(folder + inFolder)] : []
    // A project's links are its author's, and may lead anywhere.
    const isSound = root && way && !isTooWide(root.real) && isInside(way.real, root.real)
    return isSound && !isForbidden(way) ? [way] : []
  }
  const inHome = pathAfter('~', grant)
  const way = wayTo(inHome === undefined ? grant : homedir() + inHome)
  if (way && !isForbidden(way)) return [way]
  throw way
    ? new CannotStart(
        `The granted path ${grant} belongs to Toolwatch or the keychain, which no sandbox is given.`,
        'Take that grant away.',
      )
    : new CannotStart(
        `The granted path ${grant} does not exist.`,
        'Create it, or take that grant away.',
      )
}

function waysTo(paths: string[]): Way[] {
  return paths.flatMap((path) => wayTo(path) ?? [])
}

export function viewOf({ grants, folder, cwd, args }: Order, setting: Setting): View {
  const forbidden = forbiddenPaths(setting.dataFolder)
  const ofTest = placeOf(join(setting.dataFolder, TEST_FILES_FOLDER))
  const isForbidden = ({ real }: Way): boolean =>
    !isInside(real, ofTest) && forbidden.some((it) => isInside(real, it))
  const [reads = [], writes = []] = [grants.allow_read, grants.allow_write].map((list) =>
    list.flatMap((grant) => grantedWay(grant, folder, isForbidden)),
  )
  const own = waysTo(setting.own)
  const isWritable = (path: string): boolean =>
    [...own, ...writes].some(({ real }) => isInside(path, real))
  // A link where the command can write may be its own, made to widen its next start.
  const isFixed = (way: Way): boolean => !passesWritableLink(way, isWritable)
  const code = codeOf(setting.program, args, { cwd, path: setting.path, isWritable }).filter(
    (way) => !isForbidden(way),
  )
  const writable = [...own, ...writes.filter(isFixed)]
  const granted = [...writable, ...reads.filter(isFixed)]
  const readable = [...waysTo([...SYSTEM, ...setting.tools]), ...code, ...granted]

  const isGranted = (path: string): boolean => granted.some(({ real }) => isInside(path, real))
  // An engine may make it while the command runs, and only what is there can be covered.
  if (isGranted(placeOf(setting.dataFolder))) {
    mkdirSync(setting.dataFolder, { recursive: true, mode: 0o700 })
  }
  const home = placeOf(homedir())
  const hidesHome = home !== '/' && !isGranted(home) && !SYSTEM.includes(home)
  return {
    readable: readable.map(({ real }) => real),
    writable: writable.map(({ real }) => real),
    hidden: [...forbidden, ...(hidesHome ? [home] : [])].filter((path) => wayTo(path)),
    forbidden,
    links: [...readable, ...waysTo([cwd])].flatMap(({ links }) => links),
    cwd: placeOf(cwd),
  }
}
