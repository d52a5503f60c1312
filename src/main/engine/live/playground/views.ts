import { objectOf, parseExact } from '../../../../mcp/json.ts'
import { META_KEY } from '../../../../mcp/meta.ts'
import type { Output } from '../../../../shared/contract/index.ts'
import type { PlaygroundState } from '../../../../shared/contract/playground-session.ts'
import { REASON } from '../../../../shared/explanations.ts'
import type { Masker } from '../../base/secrets/masker.ts'
import type { Greeting } from '../../upstream/types.ts'
import type { Ending } from '../calls/classify.ts'
import { ERROR_CHARACTERS, shortMasked } from '../calls/payloads.ts'
import type { FinishedCall } from '../calls/request.ts'

export function greetingView(greeting: Greeting, masker: Masker): PlaygroundState['greeting'] {
  const { _meta, serverInfo, capabilities, instructions } = objectOf(parseExact(greeting.json))
  const info = objectOf(objectOf(_meta)[META_KEY.serverInfo] ?? serverInfo)
  return {
    revision: greeting.revision,
    server_info_json: masker.maskJson(JSON.stringify(info)),
    capabilities_json: masker.maskCredentials(JSON.stringify(objectOf(capabilities))),
    instructions: typeof instructions === 'string' ? masker.mask(instructions) : null,
  }
}

export function errorOf({ reason, detail }: Ending, masker: Masker): string | null {
  return reason && shortMasked(detail || REASON[reason].meaning, ERROR_CHARACTERS, masker)
}

/** What the server itself sent, before Toolwatch judged or mended it. */
export function returnedIn(
  { result, rpcError }: Ending | FinishedCall,
  masker: Masker,
): Pick<Output<'calls.run'>, 'result_json' | 'error_json'> {
  const error = rpcError && {
    code: rpcError.code,
    message: rpcError.message,
    data: rpcError.dataJson && parseExact(rpcError.dataJson),
  }
  return {
    result_json: result ? masker.maskJson(result.originalJson ?? result.json) : null,
    error_json: error ? masker.maskJson(JSON.stringify(error)) : null,
  }
}
