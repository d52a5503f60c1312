import { STATUS_CODES } from 'node:http'
import { z } from 'zod'

export const PROBLEM_TYPE = 'application/problem+json'

/** RFC 9457. */
export const problemBody = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  detail: z.string(),
})

export class ApiProblem extends Error {
  readonly status: number
  readonly #headers: Record<string, string>

  constructor(status: number, detail: string, headers: Record<string, string> = {}) {
    super(detail)
    this.status = status
    this.#headers = headers
  }

  get body(): z.output<typeof problemBody> {
    const { status, message: detail } = this
    return { type: 'about:blank', title: STATUS_CODES[status] ?? 'Error', status, detail }
  }

  toResponse(): Response {
    const headers = { ...this.#headers, 'content-type': PROBLEM_TYPE }
    return new Response(JSON.stringify(this.body), { status: this.status, headers })
  }
}
