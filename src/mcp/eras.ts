/**
 * MCP has two eras. A legacy client opens a session with `initialize`. A modern one has no
 * session: each request names its revision and the client's capabilities in `_meta`.
 */
export type Era = 'legacy' | 'modern'

export const MODERN_REVISION = '2026-07-28'
export const NEWEST_LEGACY_REVISION = '2025-11-25'

/** Newest first. */
export const LEGACY_REVISIONS: readonly string[] = [
  NEWEST_LEGACY_REVISION,
  '2025-06-18',
  '2025-03-26',
  '2024-11-05',
]

/** With the draft that the first SDKs asked for. It differs in nothing that the gateway uses. */
export const SERVED_LEGACY_REVISIONS = [...LEGACY_REVISIONS, '2024-10-07']

/** Every revision that Toolwatch speaks, newest first. */
export const REVISIONS: readonly string[] = [MODERN_REVISION, ...LEGACY_REVISIONS]

/** Revisions are dates, so one that is not known yet still falls into an era. */
export function eraOf(revision: string): Era {
  return revision >= MODERN_REVISION ? 'modern' : 'legacy'
}

interface EraTraits {
  /** Whether a handshake opens a session, with a stream on which the server speaks unasked. */
  hasSessions: boolean
  /** Over HTTP, whether closing the response cancels a request. If not, a notification does. */
  closingCancels: boolean
  /** Whether a Tool may have arguments mirrored into headers with `x-mcp-header`. */
  headerParameters: boolean
  /** Whether output schemas and structured content must be objects. */
  onlyObjectOutput: boolean
}

/** What differs between the eras, apart from their methods and the `_meta` of a request. */
export const ERAS: Record<Era, EraTraits> = {
  legacy: {
    hasSessions: true,
    closingCancels: false,
    headerParameters: false,
    onlyObjectOutput: true,
  },
  modern: {
    hasSessions: false,
    closingCancels: true,
    headerParameters: true,
    onlyObjectOutput: false,
  },
}
