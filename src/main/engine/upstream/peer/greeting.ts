import { isJsonObject, memberText, objectOf } from '../../../../mcp/json.ts'
import { META_KEY } from '../../../../mcp/meta.ts'
import { quoted } from '../fault.ts'
import type { ResultReply } from '../transport.ts'
import type { Greeting, UpstreamOptions } from '../types.ts'

/** Reads the result of `initialize` or of `server/discover`. */
export function greetingIn(
  { value, text }: ResultReply,
  revision: string,
  { mask }: UpstreamOptions,
): Greeting {
  const info = objectOf(objectOf(value._meta)[META_KEY.serverInfo] ?? value.serverInfo)
  const told = (field: unknown): string | null =>
    typeof field === 'string' ? quoted(field, mask) : null
  const capabilities = objectOf(value.capabilities)
  const { tools, prompts, resources } = capabilities
  return {
    revision,
    json: memberText(text, 'result') ?? '{}',
    server: {
      name: told(info.name),
      version: told(info.version),
      has_prompts: isJsonObject(prompts),
      has_resources: isJsonObject(resources),
      has_instructions: typeof value.instructions === 'string' && value.instructions.trim() !== '',
    },
    hasTools: isJsonObject(tools),
    capabilities,
  }
}
