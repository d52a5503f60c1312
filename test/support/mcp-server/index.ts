/**
 * A composable MCP server for tests. It uses no SDK, so it starts fast and can break any rule.
 *
 *     const server = await startHttpServer({ revision: '2026-07-28', tools: [tool('lookup')] })
 *     onTestFinished(server.close)
 *     server.url                       // http://127.0.0.1:PORT/mcp
 *     server.calls                     // every tools/call that ran
 *
 *     const { command, args } = stdioServer({ banner: 'Starting…' })
 *
 * `ServerOptions`, `HttpOptions` and `StdioOptions` describe each option. Without `tools`, the
 * server lists `STANDARD_TOOLS`:
 *
 * | Tool       | Arguments                | Does                                                    |
 * | ---------- | ------------------------ | ------------------------------------------------------- |
 * | `echo`     | any                      | returns the arguments' own text as one text block       |
 * | `fail`     | `message`, `code`        | returns `isError`; with `code`, a JSON-RPC error        |
 * | `hold`     |                          | answers once released, and never if it is cancelled     |
 * | `release`  |                          | releases held Calls, as `server.release()` does         |
 * | `progress` | `steps` (3), `hold`      | reports each step, then answers or holds                |
 * | `raw`      | `result` or `json`       | returns that value, or that text, as the whole result   |
 * | `exit`     | `code` (1), `stderr`     | stdio: exits without an answer; HTTP: drops the socket  |
 * | `process`  |                          | returns `{pid, grandchildPid, cwd, argv, env}` as text  |
 * | `announce` | `tools`                  | replaces the list if given, and sends `list_changed`    |
 *
 * They answer whether listed or not, and any other listed Tool answers like `echo`. To misbehave
 * over HTTP, take a request over:
 *
 *     server.intercept((message, _req, res) => {
 *       if (message?.method !== 'tools/call') return false
 *       res.destroy()
 *       return true
 *     })
 */
export { selfSignedCertificate } from './certificate.ts'
export { type HttpOptions, startHttpServer } from './http.ts'
export { stdioServer } from './stdio-command.ts'
export { STANDARD_TOOLS, tool } from './tools.ts'
