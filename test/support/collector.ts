import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'

/** An OTLP/HTTP collector. One that is `stuck` reads each request and never answers. `statuses` and `answers` can be changed. */
export async function startCollector({ stuck = false } = {}) {
  const bodies = { '/v1/traces': [], '/v1/metrics': [] }
  const statuses = { '/v1/traces': 200, '/v1/metrics': 200 }
  const answers = { '/v1/traces': {}, '/v1/metrics': {} }
  const server = createServer((req, res) => {
    void text(req).then((body) => {
      bodies[req.url].push(JSON.parse(body))
      if (!stuck)
        res
          .writeHead(statuses[req.url], { 'content-type': 'application/json' })
          .end(JSON.stringify(answers[req.url]))
    })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    bodies,
    statuses,
    answers,
    spans: () => bodies['/v1/traces'].flatMap((body) => body.resourceSpans[0].scopeSpans[0].spans),
    metrics: () =>
      bodies['/v1/metrics'].flatMap((body) => body.resourceMetrics[0].scopeMetrics[0].metrics),
    close: () => server.close().closeAllConnections(),
  }
}
