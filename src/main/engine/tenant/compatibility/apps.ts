import { isJsonObject, type JsonObject, objectOf } from '../../../../mcp/json.ts'

/** Where a Tool names its MCP App. The second is deprecated, and servers still send it. */
const APP_KEYS = ['ui', 'ui/resourceUri']

/** Whether hosts must hide the Tool from the model, and let only the server's own App call it. */
export function isAppOnly({ _meta }: JsonObject): boolean {
  const { visibility } = objectOf(objectOf(_meta).ui)
  return Array.isArray(visibility) && !visibility.includes('model')
}

/** For an endpoint through which an App could not be loaded, or could not call its Tools. */
export function dropApp(definition: JsonObject): void {
  const { _meta: meta } = definition
  if (!isJsonObject(meta) || !APP_KEYS.some((key) => key in meta)) return
  for (const key of APP_KEYS) delete meta[key]
  if (Object.keys(meta).length === 0) delete definition._meta
}
