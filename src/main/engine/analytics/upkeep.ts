import type { Core } from '../core.ts'

export function startUpkeep(_core: Core): () => void {
  return () => {}
}
