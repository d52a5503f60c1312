export interface OpenTeamPort {
  /** As it is bound, so perhaps `0.0.0.0` or `::`. */
  host: string
  port: number
  /** The origin for members. It follows the machine's addresses. */
  readonly url: string
  fingerprint: string
  keyFile: string
}

/** What the engine knows of its second port, which its host opens, moves and closes. */
export class TeamPort {
  #open: OpenTeamPort | undefined

  current(): OpenTeamPort | undefined {
    return this.#open
  }

  set(open: OpenTeamPort | undefined): void {
    this.#open = open
  }
}
