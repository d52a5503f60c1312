import { finished } from 'node:stream'
import type { HttpBindings } from '@hono/node-server'
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response'
import { Hono, type Context } from 'hono'
import { z } from 'zod'
import { target } from '../../shared/contract/target.ts'
import { ToolwatchError } from '../../shared/errors.ts'
import { KIB } from '../../shared/limits.ts'
import type { Engine } from '../engine/index.ts'
import { isChecked, type SourceRecord } from '../engine/tenant/sources/source.ts'
import { bearerToken, jsonBody, limitedTo, openStream } from './http/replies.ts'

/** Only a port and a secret: a host token cannot point the engine anywhere else. */
const registration = z.object({
  port: z.int().min(1).max(65_535),
  secret: z.string().regex(/^[\w-]{32,128}$/),
})

export function hostRoutes({ services, subscribe }: Engine): Hono<{ Bindings: HttpBindings }> {
  function hostOf(c: Context): SourceRecord {
    const source = services().sources.hostByToken(bearerToken(c))
    if (source) return source
    services().agents.refuseToken()
    throw new ToolwatchError(
      'unauthorized',
      'Toolwatch refused this host token. It may have been rotated, or its Tool Host deleted.',
    )
  }

  /** Runs a Check of the Tools as they are now, and says which of them will not be offered. */
  async function publish(source: SourceRecord): Promise<string[]> {
    if (!isChecked(source))
      return [`"${source.name}" is disabled in Toolwatch, so its Tools are not offered.`]
    services().checks.settingsChanged(source)
    const { failure } = await services().checks.checkNow(source)
    if (failure) {
      const code = failure.stage === 'limit' ? 'invalid_input' : 'unavailable'
      throw new ToolwatchError(code, `Toolwatch could not read the catalog: ${failure.message}`)
    }
    return services()
      .catalog.all([source])
      .flatMap(({ nativeName, reasons }) =>
        reasons.map(({ message }) => `${nativeName} is not offered: ${message}`),
      )
  }

  return new Hono<{ Bindings: HttpBindings }>()
    .use(limitedTo(KIB))
    .post('/register', async (c) => {
      const { data } = registration.safeParse(await jsonBody(c))
      const source = hostOf(c)
      if (!data) throw new ToolwatchError('invalid_input', 'A registration is a port and a secret.')
      const detach = services().upstreams.attachHost(
        source,
        target.parse({
          type: 'http',
          url: `http://127.0.0.1:${data.port}/mcp`,
          auth: { mode: 'bearer', token: data.secret },
        }),
      )
      const token = bearerToken(c)
      const stream = openStream(c.env.outgoing)
      function end(): void {
        unsubscribe()
        detach()
        stream.destroy()
      }
      const unsubscribe = subscribe((event) => {
        const changed = event.type === 'changed' && event.topics.includes('sources')
        if (changed && services().sources.hostByToken(token) !== source) end()
      })
      // Unlike a 'close' listener, this also runs for a host that has gone already.
      finished(stream, end)
      return RESPONSE_ALREADY_SENT
    })
    .post('/publish', async (c) => c.json({ warnings: await publish(hostOf(c)) }))
}
