import { createContext, use, useDeferredValue, useMemo, useSyncExternalStore } from 'react'

type Params = Record<string, string | null | undefined>

/** `routeTo('/catalog', { source: id })`. Empty parameters are left out. */
export function routeTo(path: string, params: Params = {}): string {
  const search = new URLSearchParams()
  for (const [name, value] of Object.entries(params)) if (value) search.set(name, value)
  return search.size > 0 ? `${path}?${search}` : path
}

export function navigate(route: string, { replace = false }: { replace?: boolean } = {}): void {
  if (`#${route}` === location.hash) return
  history[replace ? 'replaceState' : 'pushState'](null, '', `#${route}`)
  // Told at once, so that an input bound to a filter keeps its caret.
  dispatchEvent(new HashChangeEvent('hashchange'))
}

function onRouteChange(listener: () => void): () => void {
  addEventListener('hashchange', listener)
  return () => removeEventListener('hashchange', listener)
}

function currentRoute(): string {
  return location.hash.slice(1)
}

function pathOf(route: string): string {
  return route.split('?', 1)[0] || '/'
}

function paramsOf(route: string): Partial<Record<string, string>> {
  return Object.fromEntries(new URLSearchParams(route.slice(pathOf(route).length + 1)))
}

export const ShownRoute = createContext('')

/** Filters apply at once. Another screen is rendered in slices, while the present one stays. */
export function useRouteToShow(): string {
  const route = useSyncExternalStore(onRouteChange, currentRoute)
  const deferred = useDeferredValue(route)
  return pathOf(route) === pathOf(deferred) ? route : deferred
}

/** wouter's own hash hook keeps the query outside the fragment, where it outlives its screen. */
export function useHashPath(): [string, typeof navigate] {
  return [pathOf(use(ShownRoute)), navigate]
}

function setFilters(changes: Params, options?: { replace?: boolean }): void {
  const route = currentRoute()
  navigate(routeTo(pathOf(route), { ...paramsOf(route), ...changes }), options)
}

/**
 * The filters held in the route: `const [{ source, q }, setFilters] = useFilters()`. Setting merges,
 * and an empty value removes. Pass `{ replace: true }` for typing and arrow keys, so that Back
 * skips them.
 */
export function useFilters(): [Partial<Record<string, string>>, typeof setFilters] {
  const route = use(ShownRoute)
  return [useMemo(() => paramsOf(route), [route]), setFilters]
}
