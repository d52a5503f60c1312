import type { Item } from '../../../shared/contract/tools.ts'
import { playgroundStepRoute } from '../../services/playground-route.ts'
import { routeTo } from '../../services/route.ts'

export type ItemName = Pick<Item, 'source_id' | 'type' | 'name'>

export function itemKey({ source_id, type, name }: ItemName): string {
  return `${source_id}/${type}/${name}`
}

export function itemPlaygroundRoute({ source_id: source, type, name }: ItemName): string {
  if (type === 'instructions') return routeTo('/playground', { source })
  return playgroundStepRoute(type === 'prompt' ? { source, prompt: name } : { source, uri: name })
}
