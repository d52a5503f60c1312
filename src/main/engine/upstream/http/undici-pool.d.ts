/** The package's entry point also loads fetch, WebSocket, caches and mocks, at twice the cost. */
declare module 'undici/lib/dispatcher/pool.js' {
  export { Pool as default } from 'undici'
}
