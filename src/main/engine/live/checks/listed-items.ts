import { parseObject } from '../../../../mcp/json.ts'
import type { ContractName } from '../../../../shared/domain.ts'
import { CONTRACTS } from '../../../../shared/limits.ts'
import type { Masker } from '../../base/secrets/masker.ts'
import {
  type ByItemType,
  listedEntries,
  listedInstructions,
  type ListedItem,
} from '../../tenant/catalog/items.ts'
import type { ListedTool, Listing } from '../../upstream/types.ts'

type Masking = Pick<Masker, 'maskCredentials'>

export function instructionsIn(greetingJson: string, masker: Masking): ListedItem[] {
  return listedInstructions(parseObject(masker.maskCredentials(greetingJson))?.instructions)
}

export function entriesIn(
  type: 'prompt' | 'template',
  list: readonly Pick<ListedTool, 'json'>[],
  masker: Masking,
): ListedItem[] {
  return listedEntries(
    type,
    list.map(({ json }) => masker.maskCredentials(json)),
  )
}

/** What a listing says beside its Tools, with credentials masked. Nothing, under `strict`. */
export function itemsIn(
  { greetingJson, server, prompts, templates }: Listing,
  contract: ContractName,
  masker: Masking,
): ByItemType<ListedItem> {
  if (!CONTRACTS[contract].relaysAll) return {}
  const promptList = server.has_prompts ? prompts : []
  const templateList = server.has_resources ? templates : []
  return {
    instructions: instructionsIn(greetingJson, masker),
    ...(promptList && { prompt: entriesIn('prompt', promptList, masker) }),
    ...(templateList && { template: entriesIn('template', templateList, masker) }),
  }
}
