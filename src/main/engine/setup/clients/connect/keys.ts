/** A Source's name as a key. Every client takes these characters in one. */
export function plainKey(name: string): string {
  return (
    name
      .toLowerCase()
      .match(/[a-z\d]+/g)
      ?.join('-') ?? 'server'
  )
}

/** `wanted`, with a number if it is taken. The key is added to `taken`. */
export function takeKey(wanted: string, taken: Set<string>): string {
  let key = wanted
  for (let number = 2; taken.has(key); number++) key = `${wanted}-${number}`
  taken.add(key)
  return key
}
