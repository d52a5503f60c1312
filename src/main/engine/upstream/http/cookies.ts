import type { CookieJar } from 'tough-cookie'

/** A Connection's cookies. The library is loaded only for a server that sets one. */
export class Cookies {
  #jar: CookieJar | undefined
  #storing: Promise<void> | undefined

  /** Set while cookies are being stored, which the next request must wait for. */
  get storing(): Promise<void> | undefined {
    return this.#storing
  }

  header(url: string): string | undefined {
    return this.#jar?.getCookieStringSync(url)
  }

  keep(lines: string[], url: string): void {
    if (this.#jar) {
      for (const line of lines) this.#jar.setCookieSync(line, url, { ignoreError: true })
      return
    }
    this.#storing = import('tough-cookie').then(({ CookieJar }) => {
      this.#jar ??= new CookieJar()
      this.#storing = undefined
      this.keep(lines, url)
    })
  }
}
