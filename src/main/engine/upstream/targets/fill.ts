import { unescape } from 'node:querystring'
import type { Target } from '../../../../shared/contract/target.ts'
import { CheckFailure, type Environment } from '../types.ts'
import { credentialsIn, looksLikePath } from './credentials.ts'
import { type Field, PLACEHOLDER, REFERENCE, rewriteFields, secretNamesIn } from './fields.ts'

export interface Filling {
  env: Environment
  shellEnv: () => Promise<Environment>
  /** Reads a keychain entry that a placeholder names. */
  stored: (name: string) => Promise<string | undefined>
  /** Told of every secret met, so that it is masked from then on. */
  learn: (secret: string, isCredential: boolean) => void
}

function missing(target: Target, message: string, nextStep: string): CheckFailure {
  const stage = target.type === 'http' ? 'auth' : 'spawn'
  return new CheckFailure({ stage, message, next_step: nextStep })
}

function learnField(text: string, field: Field, { learn }: Filling): void {
  if (field.kind !== 'plain') learn(text, field.kind === 'credential')
  if (field.name === 'userinfo') {
    learn(text.slice(text.indexOf(':') + 1), true)
    learn(Buffer.from(unescape(text.includes(':') ? text : `${text}:`)).toString('base64'), true)
  }
  for (const credential of credentialsIn(field.name, text)) learn(credential, true)
}

/** The target as it is really used: keychain entries and variables put in their places. */
export async function fillTarget(target: Target, filling: Filling): Promise<Target> {
  const stored = new Map(
    await Promise.all(
      secretNamesIn(target).map(async (name) => [name, await filling.stored(name)] as const),
    ),
  )
  const references = [...JSON.stringify([target, ...stored.values()]).matchAll(REFERENCE)]
  const needsShell = references.some(([, name = '']) => !filling.env[name])
  const shellEnv = needsShell ? await filling.shellEnv() : {}
  // Every field is learned before the first problem is thrown: a broken Source's secrets are
  // still secrets.
  const problems: CheckFailure[] = []

  function secret(_: string, name: string): string {
    const value = stored.get(name)
    if (value === undefined) {
      const message = `The keychain no longer holds ‹${name}› of this Connection.`
      problems.push(missing(target, message, 'Edit the Connection and enter the secret again.'))
    } else filling.learn(value, false)
    return value ?? ''
  }

  function variable(_: string, name: string, fallback: string | undefined): string {
    const value = filling.env[name] || shellEnv[name]
    if (value) {
      if (!looksLikePath(value)) learnField(value, { name, kind: 'secret' }, filling)
      return value
    }
    if (fallback === undefined) {
      const nextStep = `Set ${name} in your login shell, or where Toolwatch is started, and restart Toolwatch.`
      problems.push(missing(target, `The environment variable ${name} is not set.`, nextStep))
    }
    return fallback ?? ''
  }

  const filled = rewriteFields(target, (text, field) => {
    const value = text.replace(PLACEHOLDER, secret).replace(REFERENCE, variable)
    learnField(value, field, filling)
    return value
  })
  // A variable may have supplied a whole URL, with secrets of its own.
  rewriteFields(filled, (text, field) => (learnField(text, field, filling), text))
  if (problems[0]) throw problems[0]
  return filled
}
