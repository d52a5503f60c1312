import type { Core } from '../core.ts'
import type { SourceRecord } from '../sources/source.ts'
import type { UpstreamOptions } from '../upstream/types.ts'

export function oauthOptions(_core: Core, _source: SourceRecord): Partial<UpstreamOptions> {
  return {}
}
