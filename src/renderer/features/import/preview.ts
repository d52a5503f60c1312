import { useQuery, type UseQueryResult } from '@tanstack/react-query'
import type { ImportedConnection, ImportResult } from '../../../shared/contract/clients.ts'
import { engineQuery } from '../../services/engine.ts'
import { useServices } from '../../services/services.ts'

/** No push says that a client's file has changed, so it is read again whenever the user comes back. */
export function useImportPreview(file?: string): UseQueryResult<ImportResult> {
  return useQuery({
    ...engineQuery(useServices().invoke, 'clients.previewImport', { file }, []),
    refetchOnMount: 'always',
    refetchOnWindowFocus: 'always',
    gcTime: 0,
  })
}

export function canImport({ status }: ImportedConnection): boolean {
  return status === 'new' || status === 'update' || status === 'needs_input'
}
