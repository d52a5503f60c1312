import { closeSync, openSync, readdirSync, readFileSync } from 'node:fs'

const O_CLOEXEC = 0o2000000
const STANDARD = 3

function survivesExec(descriptor: number): boolean {
  try {
    const info = readFileSync(`/proc/self/fdinfo/${descriptor}`, 'utf8')
    return (Number.parseInt(/^flags:\s*(\d+)/m.exec(info)?.[1] ?? '0', 8) & O_CLOEXEC) === 0
  } catch {
    // Closed since it was listed, as the listing's own is.
    return false
  }
}

/**
 * On Linux, Chromium leaves its own sockets and shared memory open across `exec`, and they are not
 * for a server to hold. `start` gets the `stdio` entries from 3 on that put /dev/null in their places.
 * `isStrict` does so under Node too, which hands on some of what it has itself inherited.
 */
export function withoutInherited<Child>(
  start: (rest: ('ignore' | number)[]) => Child,
  isStrict = false,
): Child {
  if (process.platform !== 'linux' || !(isStrict || process.versions.electron)) return start([])
  const nothing = openSync('/dev/null', 'r')
  try {
    const inherited = new Set(readdirSync('/proc/self/fd').map(Number).filter(survivesExec))
    const length = Math.max(0, ...inherited) + 1 - STANDARD
    return start(
      Array.from({ length }, (_, at) => (inherited.has(at + STANDARD) ? nothing : 'ignore')),
    )
  } finally {
    closeSync(nothing)
  }
}
