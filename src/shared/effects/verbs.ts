import { gravest, type Meaning, wordSet, wordsOf } from './signal.ts'

const MEANINGS: [Meaning, string][] = [
  [
    { action: 'read' },
    `get list read fetch search find query describe show view lookup look retrieve inspect count
     check browse explain preview analyze analyse compare diff validate verify calculate compute
     estimate summarize summarise translate convert parse grep ls cat stat head tail status info
     history snapshot screenshot scrape crawl extract echo ping whoami select watch wait exists
     return report logs stats aggregate geocode detect discover locate identify measure monitor
     scan lint audit classify recommend suggest recall provide display enumerate`,
  ],
  [
    { action: 'create' },
    `create add insert new make mkdir upload register clone fork copy duplicate schedule book
     provision import draft attach store save init initialize generate reserve record remember
     allocate enqueue subscribe`,
  ],
  [
    { action: 'update' },
    `update edit set modify change patch put rename move append assign unassign enable disable toggle
     mark close reopen resolve approve reject configure scale upsert apply merge lock unlock pin
     unpin star label tag archive unarchive restore pause resume grant commit checkout transition
     increment upgrade sync adjust reschedule push cancel acknowledge complete turn switch activate
     deactivate suspend mute unmute snooze dismiss accept decline reorder resize rebase promote
     link join leave follow unfollow unsubscribe block unblock ban migrate amend extend`,
  ],
  [{ action: 'update', reversible: false }, 'write overwrite replace reset rotate rollback revert'],
  [
    { action: 'delete' },
    `delete del remove rm drop destroy purge erase wipe truncate clear flush prune unlink uninstall
     terminate revoke discard forget evict expunge cleanup empty deregister
     unregister deprovision teardown expire shred`,
  ],
  [{ action: 'delete', reversible: true }, 'trash'],
  [
    { action: 'execute' },
    `run exec execute eval evaluate invoke call trigger start stop restart reboot kill launch spawn
     deploy install build rerun retry click press type drag navigate fill bash shell hover scroll tap
     swipe compile`,
  ],
  [
    { action: 'send' },
    `send post publish reply forward notify broadcast email mail tweet comment invite share submit
     transfer pay charge refund dispatch alert announce emit produce withdraw`,
  ],
]

const VERBS = new Map(
  MEANINGS.flatMap(([meaning, verbs]) => [...wordSet(verbs)].map((verb) => [verb, meaning])),
)

/** As often a noun as a verb, so a plain verb later in the name outranks it: `post_delete`. */
const ALSO_NOUNS = wordSet(`post comment email mail tweet invite share transfer charge refund run
  build call trigger shell bash query view status info history snapshot screenshot report logs stats
  label tag commit draft schedule book store check new type head patch put change lock archive trash
  merge push deploy checkout import record link block alert audit monitor scan switch`)

/** These name what is read, and say little when they trail an unknown verb: `bump_status`. */
const ONLY_NOUNS = wordSet(
  'status info history logs stats type new head report label tag book store block alert record',
)

const MESSAGES = wordSet(
  'message comment reply email mail sms tweet notification payment payout refund',
)

export interface Verb extends Meaning {
  word: string
}

function verb(word: string | undefined): Verb | undefined {
  const meaning = word === undefined ? undefined : VERBS.get(word)
  return meaning && word ? { ...meaning, word } : undefined
}

/** Creating a message or a payment delivers it to someone. */
function withObject(found: Verb | undefined, words: string[]): Verb | undefined {
  const object = words.at(-1) ?? ''
  return found?.action === 'create' && MESSAGES.has(object) && !words.includes('draft')
    ? { action: 'send', word: `${found.word} ${object}` }
    : found
}

/** The verb of a name such as `listIssues`, `github_issue_delete` or `find_and_replace`. */
export function verbOfName(name: string): Verb | undefined {
  const words = wordsOf(name)
  const verbs = words.filter((word, at) => VERBS.has(word) && (at === 0 || !ONLY_NOUNS.has(word)))
  const main = verb(verbs.find((word) => !ALSO_NOUNS.has(word)) ?? verbs[0])
  const joined = words.filter((_, at) => ['and', 'or', 'then'].includes(words[at - 1] ?? ''))
  return gravest([withObject(main, words), ...joined.map(verb)])
}

const LEAD_IN = wordSet(`this tool function use used it to will can lets allows you a an the
  permanently recursively safely quickly automatically`)

/** The verb that a description opens with, such as "Deletes" or "Use this tool to fetch". */
export function verbOfDescription(description: string): Verb | undefined {
  const first = wordsOf(description).find((word) => !LEAD_IN.has(word)) ?? ''
  const stems = [first.replace(/s$/, ''), first.replace(/es$/, ''), first.replace(/ies$/, 'y')]
  // An article shows that a word which could be a noun is the verb: "Store a fact".
  const hasObject = /^\w+ (?:an?|the)\b/.test(description)
  return verb(stems.find((stem) => VERBS.has(stem) && (hasObject || !ONLY_NOUNS.has(stem))))
}
