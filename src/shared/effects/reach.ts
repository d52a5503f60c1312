import type { Effect, Evidence } from '../contract/effect.ts'
import { shortened } from '../text.ts'
import type { Argument } from './arguments.ts'
import type { Definition } from './definition.ts'
import { type Action, wordSet, wordsOf } from './signal.ts'

const ADDRESS_KEYS = /(?:^|_)(?:urls?|uri|endpoint|link|href|webhook|command|cmd)$/
const PATH_KEYS = /(?:^|_)(?:paths?|file|filename|dir|directory|folder|cwd|source|destination)$/
const LOOPBACK = /^(?:localhost|127\.[\d.]+|\[::1\])(?::\d+)?$/
const LOCAL_PATH =
  /^(?:\/(?:home|Users|tmp|var|etc|usr|opt|srv|mnt)\b|~\/|\.\.?\/|[A-Za-z]:\\|file:)/

const EXTERNAL = wordSet(`github gitlab slack jira notion linear stripe google gmail aws s3 azure
  discord salesforce twilio web internet online remote cloud cluster kubernetes api`)
const LOCAL = wordSet('local locally filesystem disk sqlite clipboard')

interface Reach {
  reach: Effect['reach']
  evidence?: Evidence
}

function fromArguments(values: Argument[]): Reach | undefined {
  let local: Reach | undefined
  for (const { key, value } of values) {
    if (typeof value !== 'string') continue
    const host =
      ADDRESS_KEYS.test(key) && /\bhttps?:\/\/(?:[^\s/@]{0,256}@)?([^\s/?#'"]+)/.exec(value)?.[1]
    if (host) {
      const text = `The argument ${key} names the host ${shortened(host, 60)}.`
      const evidence: Evidence = { from: 'arguments', text }
      if (!LOOPBACK.test(host)) return { reach: 'external', evidence }
      local ??= { reach: 'local', evidence }
    } else if (PATH_KEYS.test(key) && LOCAL_PATH.test(value)) {
      local ??= {
        reach: 'local',
        evidence: { from: 'arguments', text: `The argument ${key} is a file path.` },
      }
    }
  }
  return local
}

function fromWords(from: 'name' | 'description', text: string): Reach | undefined {
  const words = [...text.toLowerCase().split(/[^a-z\d]+/), ...wordsOf(text)]
  const word = words.find((each) => EXTERNAL.has(each)) ?? words.find((each) => LOCAL.has(each))
  if (word === undefined) return undefined
  const evidence = { from, text: `The ${from} mentions “${word}”.` }
  return { reach: EXTERNAL.has(word) ? 'external' : 'local', evidence }
}

/** Whether the Call stays on the server's machine. Any sign that it leaves wins. */
export function reachOf(definition: Definition, values: Argument[], action: Action): Reach {
  const signs = [
    fromArguments(values),
    fromWords('name', definition.name),
    fromWords('description', definition.description),
  ]
  const sign = signs.find((each) => each?.reach === 'external') ?? signs.find(Boolean)
  if (sign) return sign
  // A closed world may still be a hosted service, so only an open one is a sign.
  if (definition.openWorld) {
    const text = 'The server hints that it reaches outside systems.'
    return { reach: 'external', evidence: { from: 'annotations', text } }
  }
  return { reach: action === 'send' ? 'external' : 'unknown' }
}
