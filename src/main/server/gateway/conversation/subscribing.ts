import { announces, CHANGING_LISTS, listSwitches } from '../../../../mcp/capabilities.ts'
import { isJsonObject, listOf, objectOf } from '../../../../mcp/json.ts'
import { isLogLevel } from '../../../../mcp/logs.ts'
import { notificationMessage, subscriptionMeta } from '../../../../mcp/messages.ts'
import { completedBy } from '../../../../mcp/results.ts'
import { LIMITS } from '../../../../shared/limits.ts'
import { SECOND } from '../../../../shared/time.ts'
import { within } from '../../../engine/base/pacing.ts'
import { endingOf } from '../../../engine/live/calls/requests.ts'
import type { SourceRecord } from '../../../engine/tenant/sources/source.ts'
import type { RequestAnswer } from '../transport/responder.ts'
import { after, type Answering, type ClientRequest, invalidParams } from './client-request.ts'
import { taskNamed } from './client-task.ts'
import { learnOwners, ownerOf } from './combined.ts'
import { introduce } from './greetings.ts'
import { answerOf } from './relayed.ts'
import { speakerOf } from './server-info.ts'
import type { Subscription } from './streams.ts'

const DONE: RequestAnswer = { result: '{}' }
const TOO_MANY = `A client may subscribe to at most ${LIMITS.subscriptions} resources.`
/** How long a subscription waits for its server to agree to announce changes of lists. */
const ANNOUNCING_MS = 2 * SECOND

export function setLogLevel(request: ClientRequest): RequestAnswer | Answering {
  const { message, conversation } = request
  const { level } = message.params
  if (!isLogLevel(level)) return invalidParams('Give "level" as one of the eight levels of syslog.')
  conversation.logLevel = level
  const setting = conversation.endpoint.standing.deps.relay.setLogLevel(conversation.session, level)
  return after(setting, (said) => (said ? answerOf(request, endingOf(said)) : DONE))
}

export function subscribe(request: ClientRequest, source: SourceRecord): RequestAnswer | Answering {
  const { message, conversation } = request
  const { endpoint, session, subscribed } = conversation
  const { relay, requests } = endpoint.standing.deps
  const { uri } = message.params
  if (typeof uri !== 'string') return invalidParams('Give "uri" as a string.')
  const refusal = requests.refusal(session, source, uri)
  if (refusal) return answerOf(request, refusal)
  const uris = subscribed.get(source.id) ?? new Set()
  if (uris.size >= LIMITS.subscriptions) return invalidParams(TOO_MANY)
  subscribed.set(source.id, uris.add(uri))
  return after(relay.subscribe(source, session, [uri]), (answers) => {
    const said = answers.get(uri)
    if (said && said.kind !== 'result') uris.delete(uri)
    return said ? answerOf(request, endingOf(said)) : DONE
  })
}

export function unsubscribe(request: ClientRequest): Answering {
  const { message, conversation } = request
  const uri = String(message.params.uri)
  for (const [sourceId, uris] of conversation.subscribed) {
    uris.delete(uri)
    if (uris.size === 0) conversation.subscribed.delete(sourceId)
  }
  const settling = conversation.endpoint.standing.deps.relay.resubscribe(conversation.session)
  return after(settling, (answers) => {
    const said = answers.get(uri)
    return said?.kind === 'result' ? answerOf(request, endingOf(said)) : DONE
  })
}

/** The URIs that can be subscribed to, by their Sources. */
async function subscribable(
  request: ClientRequest,
  wanted: string[],
): Promise<Map<SourceRecord, string[]>> {
  const { conversation } = request
  if (!conversation.source && wanted.length > 0) await learnOwners(conversation, wanted)
  const { source, session, endpoint } = conversation
  const bySource = new Map<SourceRecord, string[]>()
  for (const uri of wanted) {
    const owner = source ?? ownerOf(request, uri)
    if (!('id' in owner) || endpoint.standing.deps.requests.refusal(session, owner, uri)) continue
    bySource.set(owner, [...(bySource.get(owner) ?? []), uri])
  }
  return bySource
}

/** Acknowledges what can be honoured once the servers have agreed to it. False if that is nothing. */
async function openSubscription(request: ClientRequest, end: () => void): Promise<boolean> {
  const { message, conversation, responder } = request
  const { clock, relay, upstreams } = conversation.endpoint.standing.deps
  const wanted = objectOf(message.params.notifications)
  const { capabilities } = await introduce(conversation)
  // Policy can change the Tools of a server that never does.
  const lists = CHANGING_LISTS.filter(
    (list) =>
      wanted[`${list}ListChanged`] === true && (list === 'tools' || announces(capabilities, list)),
  )
  const asked = objectOf(capabilities.resources).subscribe
    ? listOf(wanted.resourceSubscriptions)
    : []
  const bySource = await subscribable(request, asked.map(String))
  const taskIds = listOf(wanted.taskIds).flatMap((id) => taskNamed(request, id)?.id ?? [])
  const uris = new Map([...bySource].map(([source, its]) => [source.id, its]))
  const subscription: Subscription = {
    id: message.id,
    lists,
    uris,
    taskIds,
    isAcknowledged: false,
    end,
  }
  const isWanted = lists.length + uris.size + taskIds.length > 0
  if (isWanted) conversation.addStream(responder, subscription)

  const { session } = conversation
  const announcing = upstreams
    .leasesOf(session)
    .flatMap(({ upstream }) => upstream.announcing ?? [])
  await Promise.all([
    announcing.length > 0 ? within(clock, ANNOUNCING_MS, Promise.all(announcing)) : undefined,
    ...[...bySource].map(async ([source, its]) => {
      const answers = await relay.subscribe(source, session, its)
      const agreed = its.filter((uri) => (answers.get(uri)?.kind ?? 'result') === 'result')
      if (agreed.length > 0) uris.set(source.id, agreed)
      else uris.delete(source.id)
    }),
  ])
  const notifications = {
    ...listSwitches(lists),
    ...(uris.size > 0 && { resourceSubscriptions: [...uris.values()].flat() }),
    ...(taskIds.length > 0 && { taskIds }),
  }
  const params = { notifications, _meta: subscriptionMeta(message.id) }
  responder.openStream()
  responder.send(notificationMessage('notifications/subscriptions/acknowledged', params))
  subscription.isAcknowledged = true
  return isWanted
}

/** Stays open until the client leaves. Its result says that the gateway has ended it. */
export function listen(request: ClientRequest): RequestAnswer | Answering {
  const { message, conversation, responder } = request
  const { notifications: wanted } = message.params
  const isSwitch = (list: string): boolean =>
    typeof (objectOf(wanted)[`${list}ListChanged`] ?? false) === 'boolean'
  if (!isJsonObject(wanted) || !CHANGING_LISTS.every(isSwitch)) {
    return invalidParams('subscriptions/listen needs "notifications", an object of switches.')
  }
  if (listOf(wanted.resourceSubscriptions).length > LIMITS.subscriptions)
    return invalidParams(TOO_MANY)
  const { promise, resolve } = Promise.withResolvers<RequestAnswer>()
  const end = (): void =>
    resolve({
      result: JSON.stringify(completedBy(speakerOf(conversation), subscriptionMeta(message.id))),
    })
  responder.footprint.onClose(end)
  return after(openSubscription(request, end), (isWanted) => {
    if (!isWanted) end()
    return { answer: promise, cancel: end }
  })
}
