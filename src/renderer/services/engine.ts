import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query'
import type { UseMutationResult, UseQueryOptions, UseQueryResult } from '@tanstack/react-query'
import { useRef } from 'react'
import type { Topic } from '../../shared/contract/events.ts'
import type { Input, Invoke, OperationName, Output } from '../../shared/contract/index.ts'
import { useServices } from './services.ts'
import { showFailureOf } from './toast.ts'

/** The options of one read, for `useQueries` and prefetching. */
export function engineQuery<Name extends OperationName>(
  invoke: Invoke,
  name: Name,
  input: Input<Name>,
  topics: readonly Topic[],
): UseQueryOptions<Output<Name>> {
  return { queryKey: [name, input, topics], queryFn: () => invoke(name, input), meta: { topics } }
}

interface ReadOptions {
  enabled?: boolean
  /** Shows the last answer while a changed input is read, so that filtering does not flicker. */
  keepPrevious?: boolean
}

/** Reads from the engine, and again whenever it says that one of `topics` changed. */
export function useEngine<Name extends OperationName>(
  name: Name,
  input: Input<Name>,
  topics: readonly Topic[],
  { enabled = true, keepPrevious = false }: ReadOptions = {},
): UseQueryResult<Output<Name>> {
  return useQuery({
    ...engineQuery(useServices().invoke, name, input, topics),
    enabled,
    placeholderData: keepPrevious ? keepPreviousData : undefined,
  })
}

interface ActionOptions<Name extends OperationName> {
  onSuccess?: (result: Output<Name>, input: Input<Name>) => void
  /** The caller shows `error` itself, beside its form, in place of the toast. */
  inlineError?: boolean
}

/**
 * Changes something: `useAction('sources.check').mutate({ source })`. A failure shows a toast.
 * Asking for the same change again while it is still under way does nothing.
 */
export function useAction<Name extends OperationName>(
  name: Name,
  { onSuccess, inlineError = false }: ActionOptions<Name> = {},
): UseMutationResult<Output<Name>, Error, Input<Name>> {
  const { invoke } = useServices()
  const underWay = useRef<string>(undefined)
  const mutation = useMutation<Output<Name>, Error, Input<Name>>({
    mutationFn(input) {
      const answer = invoke(name, input)
      if (!inlineError) showFailureOf(name, answer)
      return answer
    },
    onSuccess,
    onSettled(_result, _error, input) {
      if (underWay.current === JSON.stringify(input)) underWay.current = undefined
    },
  })
  return {
    ...mutation,
    mutate(...call) {
      const request = JSON.stringify(call[0])
      if (underWay.current === request) return
      underWay.current = request
      mutation.mutate(...call)
    },
    reset() {
      underWay.current = undefined
      mutation.reset()
    },
  }
}
