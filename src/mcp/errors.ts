import type { Era } from './eras.ts'

export const ERROR_CODE = {
  parse: -32_700,
  invalidRequest: -32_600,
  methodNotFound: -32_601,
  invalidParams: -32_602,
  internal: -32_603,
  /** JSON-RPC's first code for a server's own errors. */
  server: -32_000,
  /** These two are the legacy era's alone. */
  resourceNotFound: -32_002,
  visitRequired: -32_042,
  headerMismatch: -32_020,
  missingCapability: -32_021,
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

const MODERN_CODES = new Map<number, number>([
  [ERROR_CODE.resourceNotFound, ERROR_CODE.invalidParams],
  [ERROR_CODE.visitRequired, ERROR_CODE.server],
])

/** A server's error, with a code that a client of this era may be sent. */
export function errorIn(era: Era, error: RpcError): RpcError {
  const code = era === 'modern' ? MODERN_CODES.get(error.code) : undefined
  return code === undefined ? error : { ...error, code }
}

const MODERN_STATUSES = new Map<number, number>([
  [ERROR_CODE.methodNotFound, 404],
  [ERROR_CODE.headerMismatch, 400],
  [ERROR_CODE.missingCapability, 400],
  [ERROR_CODE.unsupportedRevision, 400],
])

/** The HTTP status that goes with an error in this era. */
export function httpStatusOf(era: Era, { code }: RpcError): number {
  return (era === 'modern' && MODERN_STATUSES.get(code)) || 200
}
