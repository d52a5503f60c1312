export type Glob = (text: string) => boolean

/**
 * `*` is any characters, and every other character is itself. Taking each part at its first place
 * never loses a match, so the text is read once. A regular expression would backtrack.
 */
export function compileGlob(glob: string): Glob {
  const [first = '', ...middle] = glob.split('*')
  const last = middle.pop()
  if (last === undefined) return (text) => text === first
  return (text) => {
    if ((first && !text.startsWith(first)) || (last && !text.endsWith(last))) return false
    let from = first.length
    for (const part of middle) {
      const at = text.indexOf(part, from)
      if (at === -1) return false
      from = at + part.length
    }
    return from <= text.length - last.length
  }
}
