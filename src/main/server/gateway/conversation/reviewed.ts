import { type JsonObject, listOf, objectOf, parseExact, parseObject } from '../../../../mcp/json.ts'
import { methodRow } from '../../../../mcp/methods.ts'
import type { ToolResult } from '../../../engine/live/calls/classify.ts'
import { entriesIn, instructionsIn } from '../../../engine/live/checks/listed-items.ts'
import type { Lease } from '../../../engine/live/upstreams/lease.ts'
import type { CatalogItem } from '../../../engine/tenant/catalog/items.ts'
import { approvedInstructions } from '../../../engine/tenant/catalog/offered-items.ts'
import type { SourceRecord } from '../../../engine/tenant/sources/source.ts'
import type { Conversation } from './conversation.ts'
import { templatesLeadingTo } from './uri-owners.ts'

export type ListedType = 'prompt' | 'template'

export const LISTED_BY: Partial<Record<string, ListedType>> = {
  'prompts/list': 'prompt',
  'resources/templates/list': 'template',
}

/** The instructions for a client whose own server has greeted it with this. */
export async function instructionsFor(
  { endpoint }: Conversation,
  lease: Lease,
  greetingJson: string,
): Promise<string | undefined> {
  const { deps } = endpoint.standing
  const listed = instructionsIn(greetingJson, lease.masker)
  const [given] = await deps.checks.takeItems(lease, 'instructions', listed)
  return approvedInstructions(deps, given)?.description
}

/** Every page of what the session's own server lists now. Throws when it cannot. */
export async function listedNow(
  { endpoint, session }: Conversation,
  source: SourceRecord,
  type: ListedType,
): Promise<readonly CatalogItem[]> {
  const { checks, upstreams } = endpoint.standing.deps
  return checks.listItems(upstreams.leaseOf(source, session), type)
}

/** Keeps a relayed list that came in one page: it may show a change, or be approved as it stands. */
export async function noteRelayedList(
  { endpoint, liveSession }: Conversation,
  source: SourceRecord,
  method: string,
  { value, json }: ToolResult,
): Promise<void> {
  const { checks, upstreams } = endpoint.standing.deps
  const type = LISTED_BY[method]
  const member = methodRow(method)?.lists ?? ''
  const lease = liveSession && upstreams.leasesOf(liveSession).find((it) => it.source === source)
  if (!type || !lease || value.nextCursor || !Array.isArray(value[member])) return
  const entries = listOf(objectOf(parseExact(json))[member])
  const listed = entries.map((entry) => ({ json: JSON.stringify(entry) }))
  await checks.takeItems(lease, type, entriesIn(type, listed, lease.masker))
}

/** Read afresh, since few servers announce a change. If that fails, the last list stands. */
async function knownTo(
  conversation: Conversation,
  source: SourceRecord,
  type: ListedType,
): Promise<readonly CatalogItem[]> {
  const { catalog, checks, upstreams } = conversation.endpoint.standing.deps
  try {
    return await listedNow(conversation, source, type)
  } catch {
    const lease = upstreams.leaseOf(source, conversation.session)
    return checks.itemsOf(lease, type) ?? catalog.itemsOf(source, type)
  }
}

async function isListedResource(
  { endpoint, session }: Conversation,
  source: SourceRecord,
  uri: string,
): Promise<boolean> {
  const { upstream } = endpoint.standing.deps.upstreams.leaseOf(source, session)
  const listed = await upstream.listAll('resources').catch(() => [])
  return listed.some(({ json }) => parseObject(json)?.uri === uri)
}

export interface Asked {
  type: ListedType
  /** A prompt's name, a template, or a URI that may fit one. */
  name: string
}

/** What a request names that review may withhold. */
export function askedBy(method: string, params: JsonObject): Asked | undefined {
  if (method === 'prompts/get') return { type: 'prompt', name: String(params.name) }
  if (method === 'resources/read') return { type: 'template', name: String(params.uri) }
  if (method !== 'completion/complete') return undefined
  const { type, name, uri } = objectOf(params.ref)
  return type === 'ref/prompt'
    ? { type: 'prompt', name: String(name) }
    : { type: 'template', name: String(uri) }
}

/** A prompt must be listed and approved. A URI is withheld when an unapproved template may answer it. */
export async function awaitsReview(
  conversation: Conversation,
  source: SourceRecord,
  { type, name }: Asked,
): Promise<boolean> {
  const items = await knownTo(conversation, source, type)
  const { approvals } = conversation.endpoint.standing.deps
  const named = items.find(({ nativeName }) => nativeName === name)
  if (named) return approvals.isAwaiting(named)
  if (type === 'prompt') return true
  if (!templatesLeadingTo(name, items).some((it) => approvals.isAwaiting(it))) return false
  return !(await isListedResource(conversation, source, name))
}
