import { isVisibleTo } from '../../../../mcp/apps.ts'
import { isJsonObject, type JsonObject } from '../../../../mcp/json.ts'

/** Where a Tool names its MCP App. The second is deprecated, and servers still send it. */
const APP_KEYS = ['ui', 'ui/resourceUri']

/** Whether hosts must hide the Tool from the model, and let only the server's own App call it. */
export function isAppOnly(definition: JsonObject): boolean {
  return !isVisibleTo('model', definition)
}

/** For an endpoint through which an App could not be loaded, or could not call its Tools. */
export function dropApp(definition: JsonObject): void {
  const { _meta: meta } = definition
  if (!isJsonObject(meta) || !APP_KEYS.some((key) => key in meta)) return
  for (const key of APP_KEYS) delete meta[key]
  if (Object.keys(meta).length === 0) delete definition._meta
}
