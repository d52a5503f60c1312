/** In the window an App is at `toolwatch-app://ID/`, and in a browser at `http://ID.localhost:PORT/`. */
export const APP_SCHEME = 'toolwatch-app'

/** Without `allow-forms` a form has no submit event. The App's policy stops it from being sent. */
export const APP_SANDBOX = 'allow-scripts allow-same-origin allow-forms'

export const APP_DISPLAY_MODES = ['inline', 'fullscreen'] as const

/** A base URI is only a prefix, and lets nothing load. */
export function reachedDomains(
  domains: Record<`${'connect' | 'resource' | 'frame'}Domains`, string[]>,
): string[] {
  return [...domains.connectDomains, ...domains.resourceDomains, ...domains.frameDomains]
}
