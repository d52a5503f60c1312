export const ERROR_CODE = {
  parse: -32_700,
  invalidRequest: -32_600,
  methodNotFound: -32_601,
  invalidParams: -32_602,
  internal: -32_603,
  /** JSON-RPC's first code for a server's own errors. */
  server: -32_000,
  headerMismatch: -32_020,
  unsupportedRevision: -32_022,
} as const

/** The `error` of a JSON-RPC answer. */
export interface RpcError {
  code: number
  message: string
  data?: unknown
}

export const METHOD_NOT_FOUND: RpcError = {
  code: ERROR_CODE.methodNotFound,
  message: 'Method not found',
}
