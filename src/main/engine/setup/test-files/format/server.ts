import { dirname, resolve } from 'node:path'
import { installation } from '../../../../../installation/paths.ts'
import type { Target } from '../../../../../shared/contract/target.ts'
import { ToolwatchError } from '../../../../../shared/errors.ts'
import type { DirectOptions } from '../../../live/direct/types.ts'
import type { TestFile } from './read.ts'
import type { ServerEntry, Test } from './schema.ts'

/** What a test runs against. */
export type TestServer = Omit<DirectOptions, 'env'>

const TIMEOUT_SECONDS = 60

export function isExample(target: Target): boolean {
  return target.type === 'stdio' && target.args[0] === installation().exampleServer
}

/** Paths in the entry start at `folder`. */
export function targetOf(entry: ServerEntry, folder: string): Target {
  const { command, args = [], env = {}, cwd = '.', url, headers = {}, oauth, ca_file } = entry
  if (command !== undefined) return { type: 'stdio', command, args, env, cwd: resolve(folder, cwd) }
  if (url === undefined) {
    const { run, exampleServer } = installation()
    return { type: 'stdio', ...run(exampleServer) }
  }
  return {
    type: 'http',
    url,
    headers,
    auth: oauth ? { mode: 'oauth', grant: 'client_credentials', ...oauth } : { mode: 'none' },
    ca_file: ca_file && resolve(folder, ca_file),
    allow_private_network: entry.allow_private_network ?? false,
  }
}

/** The test's own server, or the file's. What is `given` comes first. */
export function serverOf(file: TestFile, test: Test, given: Partial<TestServer> = {}): TestServer {
  const entry = test.server ?? file.server
  const target = given.target ?? (entry && targetOf(entry, dirname(file.file)))
  if (!target) {
    const advice = 'Add one, such as server: { command: node, args: [server.js] }, or give a TARGET'
    throw new ToolwatchError('invalid_input', `${file.file}:1: "server" is missing. ${advice}.`)
  }
  return {
    target,
    contract: given.contract ?? entry?.contract,
    revision: given.revision ?? entry?.revision,
    timeoutSeconds: given.timeoutSeconds ?? entry?.timeout ?? TIMEOUT_SECONDS,
  }
}
