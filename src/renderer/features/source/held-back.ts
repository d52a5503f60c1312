import type { Source } from '../../../shared/contract/sources.ts'
import { heldBackByStrict } from '../../../shared/words/contracts.ts'
import { useEngine } from '../../services/engine.ts'

/** What the strict contract keeps from this Connection's clients, if anything. */
export function useHeldBack(source: Source): string | undefined {
  const { source_id, contract, last_check, target } = source
  const isStrict = contract === 'strict' && target !== null
  const incompatible = useEngine(
    'tools.list',
    { source: source_id, compatible: false },
    ['catalog'],
    { enabled: isStrict && source.compatible_tool_count < source.retained_tool_count },
  )
  if (!isStrict || !last_check) return undefined
  return heldBackByStrict(last_check, incompatible.data?.tools ?? [])
}
