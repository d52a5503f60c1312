/** A growing list that a test can wait on without polling. */
export function createJournal<Entry>() {
  const entries: Entry[] = []
  const waiting = new Set<() => void>()
  return {
    entries,
    add(entry: Entry) {
      entries.push(entry)
      for (const look of waiting) look()
    },
    /** Resolves with the `count`th matching entry, whether it is past or still to come. */
    waitFor(count = 1, matches: (entry: Entry) => boolean = () => true): Promise<Entry> {
      return new Promise((resolve) => {
        const look = () => {
          const found = entries.filter(matches)[count - 1]
          if (found === undefined) return
          waiting.delete(look)
          resolve(found)
        }
        waiting.add(look)
        look()
      })
    },
  }
}
