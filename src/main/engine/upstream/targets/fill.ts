import { unescape } from 'node:querystring'
import type { Target } from '../../../../shared/contract/target.ts'
import { credentialsIn } from '../../../../shared/targets/credentials.ts'
import {
  type Field,
  fieldsIn,
  rewriteFields,
  USER_INFO,
} from '../../../../shared/targets/fields.ts'
import { isHarmless, isPlainWord } from '../../../../shared/targets/harmless.ts'
import { isMarkedPlain, secrecyOf, secretWordsIn } from '../../../../shared/targets/lift.ts'
import {
  PLACEHOLDER,
  REFERENCE,
  referencesIn,
  secretNamesIn,
} from '../../../../shared/targets/placeholders.ts'
import type { MetSecret } from '../../base/secrets/ledger.ts'
import { CheckFailure, type Environment } from '../types.ts'
import { secretPlaces } from './secret-places.ts'

export interface Filling {
  env: Environment
  shellEnv: () => Promise<Environment>
  /** Reads the stored secret that a placeholder names. It throws if the keychain is locked. */
  stored: (name: string) => Promise<string | undefined>
  /** Told of every secret met, so that it is masked from then on. */
  learn: (secret: string, isCredential: boolean) => void
}

interface Filled {
  target: Target
  met: MetSecret[]
  /** Each secret or variable that is not there. */
  problems: CheckFailure[]
}

/** A shorter plain word is an everyday one, which results use too. */
const SHORTEST_MASKED_WORD = 12

function missing(target: Target, message: string, nextStep: string): CheckFailure {
  const stage = target.type === 'http' ? 'auth' : 'spawn'
  return new CheckFailure({ stage, message, next_step: nextStep })
}

function isWorthMasking(text: string, field: Field): boolean {
  const secrecy = secrecyOf(text, field)
  if (secrecy !== 'doubtful') return secrecy !== undefined
  return !isHarmless(field.name, text) || (isPlainWord(text) && text.length >= SHORTEST_MASKED_WORD)
}

/** What to mask for one value: itself, the secrets inside it, and the form in which it is sent. */
export function secretsOfField(text: string, field: Field): MetSecret[] {
  if (!isWorthMasking(text, field)) return []
  const credentials = credentialsIn(field.name, text)
  if (field.kind === 'credential') credentials.push(text)
  if (field.kind === 'credential' && field.name === USER_INFO) {
    const basic = Buffer.from(unescape(text.includes(':') ? text : `${text}:`)).toString('base64')
    credentials.push(text.slice(text.indexOf(':') + 1), basic)
  }
  const doubtful = [text, ...secretWordsIn(field.name, text)].flatMap((word) => {
    // Of `-pSECRET`, `X-Name: value`, `name=value` or a quoted word, a server quotes the value.
    const value = word.replace(/^(?:-p|[A-Za-z-]+: +|[\w.-]+=(?!=))?["']?|["']$/g, '')
    return value === word || isHarmless('', value) ? [word] : [word, value]
  })
  return [
    ...doubtful.map((secret) => ({ secret, isCredential: false })),
    ...credentials.map((secret) => ({ secret, isCredential: true })),
  ]
}

/** Puts in the values at hand. A broken Source's secrets are still secrets, so it never throws. */
export function fillWith(
  target: Target,
  stored: ReadonlyMap<string, string | undefined>,
  variables: (name: string) => string | undefined,
): Filled {
  const met: MetSecret[] = []
  const problems: CheckFailure[] = []
  /** A value that was kept out of the target is judged as strictly as a header's. */
  const meet = (value: string, name: string): string => {
    met.push(...secretsOfField(value, { name, kind: 'header' }))
    return value
  }

  function secret(name: string, field: Field): string {
    const value = stored.get(name)
    if (value !== undefined) return meet(value, field.name)
    const message = `A secret of this Connection is missing: ${secretPlaces(target).get(name)}.`
    problems.push(missing(target, message, 'Edit the Connection and enter the secret again.'))
    return ''
  }

  function variable(_: string, name: string, fallback: string | undefined): string {
    const value = variables(name)
    if (value) return meet(value, name)
    if (fallback === undefined) {
      const nextStep = `Set ${name} in your login shell, or where Toolwatch is started, and restart Toolwatch.`
      problems.push(missing(target, `The environment variable ${name} is not set.`, nextStep))
    }
    return fallback ?? ''
  }

  const filled = rewriteFields(target, (text, field) => {
    const before = met.length
    const value = text
      .replace(PLACEHOLDER, (_, name: string) => secret(name, field))
      .replace(REFERENCE, variable)
    if (isMarkedPlain(target, text, field)) met.length = before
    else met.push(...secretsOfField(value, field))
    return value
  })
  // A variable may have supplied a whole URL, with secrets of its own.
  if (target.type === 'http' && filled.type === 'http' && target.url.startsWith('${')) {
    for (const field of fieldsIn({ ...filled, headers: {} })) {
      if (!isMarkedPlain(target, field.text, field)) met.push(...secretsOfField(field.text, field))
    }
  }
  for (const mark of target.secret_values ?? []) {
    const value = mark
      .replace(PLACEHOLDER, (_, name: string) => stored.get(name) ?? '')
      .replace(REFERENCE, (_, name: string, fallback = '') => variables(name) || fallback)
    met.push({ secret: value, isCredential: true })
  }
  return { target: filled, met, problems }
}

/** The target as it is really used: stored secrets and variables put in their places. */
export async function fillTarget(target: Target, filling: Filling): Promise<Target> {
  const stored = new Map<string, string | undefined>()
  const failures: unknown[] = []
  try {
    for (const name of new Set(secretNamesIn(target))) stored.set(name, await filling.stored(name))
  } catch (error) {
    failures.push(error)
  }
  const references = referencesIn([target, ...stored.values()])
  const needsShell = references.some(([, name = '']) => !filling.env[name])
  const shellEnv = needsShell ? await filling.shellEnv() : {}
  const filled = fillWith(target, stored, (name) => filling.env[name] || shellEnv[name])
  for (const { secret, isCredential } of filled.met) filling.learn(secret, isCredential)
  failures.push(...filled.problems)
  if (failures.length > 0) throw failures[0]
  return filled.target
}
