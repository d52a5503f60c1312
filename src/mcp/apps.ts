import { type JsonObject, objectOf } from './json.ts'

export const APP_MIME_TYPE = 'text/html;profile=mcp-app'

/** The `_meta.ui` of a Tool or a resource. */
export function uiOf({ _meta }: JsonObject): JsonObject {
  return objectOf(objectOf(_meta).ui)
}

/** The resource that a Tool names as its App. Servers still send the deprecated flat key. */
export function appLinkOf(definition: JsonObject): string | undefined {
  const link = uiOf(definition).resourceUri ?? objectOf(definition._meta)['ui/resourceUri']
  return typeof link === 'string' ? link : undefined
}

/** A Tool that states no visibility is for both. */
export function isVisibleTo(caller: 'model' | 'app', definition: JsonObject): boolean {
  const { visibility } = uiOf(definition)
  return !Array.isArray(visibility) || visibility.includes(caller)
}
