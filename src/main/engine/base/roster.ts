/**
 * Things that come and go thousands of times a second. A Set would do, but the tables that it
 * discards under such churn keep their members alive until a full collection. With a Set for
 * the gateway's open requests, a Call over stdio took 45% more CPU, and the engine 40 MiB more.
 */
export class Roster<Member> {
  readonly #members: (Member | undefined)[] = []
  readonly #free: number[] = []

  get size(): number {
    return this.#members.length - this.#free.length
  }

  /** Returns the place to give to `remove`, once. */
  add(member: Member): number {
    const place = this.#free.pop() ?? this.#members.length
    this.#members[place] = member
    return place
  }

  remove(place: number): void {
    this.#members[place] = undefined
    this.#free.push(place)
  }

  all(): Member[] {
    return this.#members.filter((member) => member !== undefined)
  }
}
