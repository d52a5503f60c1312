import { useQuery } from '@tanstack/react-query'
import type { UseQueryOptions } from '@tanstack/react-query'
import type { ComponentType, ReactNode } from 'react'
import { Unavailable } from '../components/states.tsx'
import { ErrorBoundary } from './error-boundary.tsx'
import type { Load } from './feature.ts'

export function codeQuery<Props>(
  id: string,
  load: Load<Props>,
): UseQueryOptions<ComponentType<Props>> {
  return { queryKey: ['code', id], queryFn: load, gcTime: Infinity, structuralSharing: false }
}

interface LazyProps<Props> {
  /** Unique in the app. */
  id: string
  load: Load<Props>
  props: Props
}

/** A component from another chunk. `React.lazy` would hold it back 300 ms behind its fallback. */
export function Lazy<Props extends object>({ id, load, props }: LazyProps<Props>): ReactNode {
  const { data: Component, error } = useQuery(codeQuery(id, load))
  // A browser remembers a failed import until the page is loaded again.
  if (error) return <Unavailable error={error} onRetry={() => location.reload()} />
  return <ErrorBoundary>{Component && <Component {...props} />}</ErrorBoundary>
}
