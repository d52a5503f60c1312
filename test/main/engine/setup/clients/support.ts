import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { ToolwatchError } from '../../../../../src/shared/errors.ts'
import { scratchFolder, testEngine } from '../../../../support/engine.ts'

export const SECRET = 'ghp_0123456789abcdefghijABCDEFGHIJ012345'

function refuse() {
  return Promise.reject(new ToolwatchError('keychain_unavailable', 'There is no keychain.'))
}
export const NO_KEYCHAIN = { get: refuse, set: refuse, delete: refuse }

/** An engine that starts nothing by itself, and sees a scratch home folder. */
export function engineAtHome({ env, ...overrides } = {}) {
  const userHome = scratchFolder()
  const all = { PATH: process.env.PATH, HOME: userHome, USERPROFILE: userHome, ...env }
  return { userHome, engine: testEngine({ scheduled: false, env: all, ...overrides }) }
}

export async function importAll(engine, from = {}, answers = {}) {
  const { connections } = await engine.invoke('clients.previewImport', from)
  const keys = connections.map(({ key }) => key)
  return engine.invoke('clients.import', { ...from, keys, answers })
}

export function byName({ connections }) {
  return Object.fromEntries(connections.map((connection) => [connection.name, connection]))
}

/** The database, its log and every other file but the lock, which a read would release. */
export function everythingIn(home) {
  return readdirSync(home, { withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.name !== 'engine.lock')
    .map(({ name }) => readFileSync(join(home, name), 'latin1'))
    .join('')
}
