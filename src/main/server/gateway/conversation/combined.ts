import { isDeepStrictEqual } from 'node:util'
import { ERROR_CODE, errorIn } from '../../../../mcp/errors.ts'
import { objectOf, parseExact, parseObject } from '../../../../mcp/json.ts'
import { KIB } from '../../../../shared/limits.ts'
import { shortened } from '../../../../shared/text.ts'
import { SECOND } from '../../../../shared/time.ts'
import { within } from '../../../engine/base/pacing.ts'
import type { Lease } from '../../../engine/live/upstreams/lease.ts'
import { holds } from '../../../engine/tenant/offers/facts.ts'
import { type NamedPrompt, promptNames } from '../../../engine/tenant/offers/prompt-names.ts'
import type { SourceRecord } from '../../../engine/tenant/sources/source.ts'
import type { RequestAnswer } from '../transport/responder.ts'
import { after, type Answering, type ClientRequest, invalidParams } from './client-request.ts'
import { offeredPrompts, offeredTemplates, sourcesWith } from './combined-surface.ts'
import type { Conversation } from './conversation.ts'
import { relayTo } from './relayed.ts'
import { ownList } from './results.ts'
import { fitsTemplate } from './uri-owners.ts'

/** A list does not wait longer for one server, so that it does not hold up the rest. */
const LIST_WAIT_MS = 10 * SECOND
/** What such a server last listed. It stands in for its next list, if that is late too. */
const lateLists = new WeakMap<Lease, string[]>()

/** An App calls its Tools by their native names, which the combined endpoint does not have. */
function isApp(uri: string): boolean {
  return uri.startsWith('ui://')
}

export function listPrompts({ message, era, conversation }: ClientRequest): RequestAnswer {
  conversation.lists.note()
  const prompts = offeredPrompts(conversation.endpoint.standing).map(([name, { json }]) => ({
    ...objectOf(parseExact(json)),
    name,
  }))
  return ownList(message.method, JSON.stringify(prompts), era)
}

export function listTemplates({ message, era, conversation }: ClientRequest): RequestAnswer {
  const { standing } = conversation.endpoint
  conversation.lists.note()
  const templates = offeredTemplates(standing).filter(({ nativeName }) => !isApp(nativeName))
  return ownList(message.method, `[${templates.map(({ json }) => json).join()}]`, era)
}

/** Resources change too often for a catalog, so each of the session's servers is asked. */
async function readResources(conversation: Conversation): Promise<string[]> {
  const { endpoint, session } = conversation
  const { clock, upstreams } = endpoint.standing.deps
  async function read({ source, upstream }: Lease): Promise<string[]> {
    const listed = await upstream.listAll('resources')
    const usable = listed.flatMap(({ name, json }) => {
      const uri = parseObject(json)?.uri
      return name !== undefined && typeof uri === 'string' && !isApp(uri) ? [{ uri, json }] : []
    })
    endpoint.uris.noteListed(
      source,
      usable.map(({ uri }) => uri),
    )
    return usable.map(({ json }) => json)
  }
  async function readInTime(source: SourceRecord): Promise<string[]> {
    const lease = upstreams.leaseOf(source, session)
    const reading = read(lease).catch(() => [])
    const list = await within(clock, LIST_WAIT_MS, reading)
    if (list) {
      lateLists.delete(lease)
      return list
    }
    const given = lateLists.get(lease) ?? []
    void reading.then((late) => {
      lateLists.set(lease, late)
      if (!isDeepStrictEqual(late, given)) conversation.lists.announce('resources')
    })
    return given
  }
  const lists = sourcesWith(endpoint.standing, 'resources').map(async (source) => {
    const list = await readInTime(source).catch(() => [])
    if (!endpoint.uris.hasListed(source)) endpoint.uris.noteListed(source, [])
    return list
  })
  return (await Promise.all(lists)).flat()
}

export function listResources({ message, era, conversation }: ClientRequest): Answering {
  conversation.lists.note()
  const listing = readResources(conversation)
  return { answer: listing.then((all) => ownList(message.method, `[${all.join()}]`, era)) }
}

function claimantsOf({ endpoint }: Conversation, uri: string): SourceRecord[] {
  const { standing, uris } = endpoint
  const templated = (source: SourceRecord): boolean =>
    standing.deps.catalog.itemsOf(source, 'template').some((it) => fitsTemplate(uri, it.nativeName))
  if (isApp(uri)) return []
  return sourcesWith(standing, 'resources').filter((it) => uris.claims(it, uri) || templated(it))
}

/** A client may know a URI without having listed, and its owner must not depend on that. */
export async function learnOwners(conversation: Conversation, wanted: string[]): Promise<void> {
  const { standing, uris } = conversation.endpoint
  const areAllKnown =
    sourcesWith(standing, 'resources').every((source) => uris.hasListed(source)) &&
    wanted.every((uri) => claimantsOf(conversation, uri).length > 0)
  if (!areAllKnown) await readResources(conversation)
}

/** The one Source that listed, templated or linked a URI, or the reason why there is none. */
export function ownerOf(
  { conversation, era }: ClientRequest,
  uri: string,
): SourceRecord | RequestAnswer {
  const [owner, ...others] = claimantsOf(conversation, uri)
  const shown = shortened(uri, KIB)
  if (!owner) {
    const message = `None of this Agent’s Sources has the resource ${shown}.`
    return { error: errorIn(era, { code: ERROR_CODE.resourceNotFound, message, data: { uri } }) }
  }
  if (others.length === 0) return owner
  const names = [owner, ...others].map(({ name }) => `"${name}"`).join(' and ')
  return invalidParams(
    `The Sources ${names} each have ${shown}, so nothing was sent. Reach the one that you mean at its own endpoint.`,
  )
}

export function atOwner(
  request: ClientRequest,
  uri: unknown,
  next: (source: SourceRecord) => RequestAnswer | Answering,
): RequestAnswer | Answering {
  if (typeof uri !== 'string') return invalidParams('Give "uri" as a string.')
  return after(learnOwners(request.conversation, [uri]), () => {
    const owner = ownerOf(request, uri)
    return 'id' in owner ? next(owner) : owner
  })
}

function atPrompt(
  { conversation }: ClientRequest,
  name: unknown,
  next: (prompt: NamedPrompt) => Answering,
): RequestAnswer | Answering {
  const { agent, deps } = conversation.endpoint.standing
  const prompt = promptNames(deps.catalog, deps.sources).byName.get(String(name))
  if (prompt && holds(agent, prompt.source.id)) return next(prompt)
  return invalidParams(`Unknown prompt: ${shortened(String(name), KIB)}. List the prompts again.`)
}

export function getPrompt(request: ClientRequest): RequestAnswer | Answering {
  return atPrompt(request, request.message.params.name, ({ source, nativeName: name }) =>
    relayTo(request, source, { name }),
  )
}

export function readResource(request: ClientRequest): RequestAnswer | Answering {
  return atOwner(request, request.message.params.uri, (source) => relayTo(request, source))
}

export function complete(request: ClientRequest): RequestAnswer | Answering {
  const ref = objectOf(request.message.params.ref)
  if (ref.type !== 'ref/prompt')
    return atOwner(request, ref.uri, (source) => relayTo(request, source))
  return atPrompt(request, ref.name, ({ source, nativeName: name }) =>
    relayTo(request, source, { ref: { ...ref, name } }),
  )
}
