export interface Random {
  /** In `[0, 1)`. */
  next: () => number
  chance: (probability: number) => boolean
  /** Early items far more often than late ones, as with Tools in real use. */
  favourite: <Item>(items: readonly Item[]) => Item | undefined
  /** Around `median`, with a long tail. */
  around: (median: number) => number
}

/** The same numbers for the same seed (Park and Miller's generator). */
export function seededRandom(seed: number): Random {
  const modulus = 2 ** 31 - 1
  let state = seed
  const next = (): number => (state = (state * 48_271) % modulus) / modulus
  return {
    next,
    chance: (probability) => next() < probability,
    favourite: (items) => items[Math.floor((items.length + 1) ** next()) - 1],
    around: (median) =>
      median * Math.exp(0.55 * Math.sqrt(-2 * Math.log(next())) * Math.cos(2 * Math.PI * next())),
  }
}
