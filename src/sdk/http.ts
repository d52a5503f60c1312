import type * as Http from 'node:http'

/** An `import` of node:http would also load Node's WebSocket client, at five times the cost. */
export const http: typeof Http = process.getBuiltinModule('node:http')
