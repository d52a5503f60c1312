import { once } from 'node:events'
import { createServer } from 'node:http'
import { onTestFinished } from 'vitest'

/** An HTTP server until the test ends. `asked` has the path of each request that reached it. */
export async function loopbackSite(answer = (_path, _url) => 'hello') {
  const asked = []
  const server = createServer(({ url: path }, response) => {
    asked.push(path)
    const body = answer(path, url)
    response.writeHead(body === undefined ? 404 : 200, { 'content-type': 'text/html' }).end(body)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  const { port } = server.address()
  const url = `http://127.0.0.1:${port}`
  return { asked, port, url, host: `127.0.0.1:${port}` }
}
