import ipaddr from 'ipaddr.js'
import type { ImportedConnection } from '../../../../../shared/contract/clients.ts'
import type { Target } from '../../../../../shared/contract/target.ts'
import { messageOf } from '../../../../../shared/errors.ts'
import { maskedTarget } from '../../../../../shared/targets/lift.ts'
import { sandboxWords } from '../../../../../shared/targets/sandbox.ts'
import { commandLine } from '../../../../../shared/text.ts'
import { validTarget } from '../../../upstream/targets/rules.ts'
import { CLIENTS } from '../known/clients.ts'
import { unsetVariables, variablesIn } from '../pairing/unset-variables.ts'
import type { MissingValue } from '../read/server.ts'
import type { Candidate } from './candidates.ts'
import type { ImportDeps } from './deps.ts'

const LOCAL_NAME = /^[^.]+$|\.(local|lan|internal|home\.arpa)$/
const PRIVATE_RANGES = new Set(['private', 'uniqueLocal', 'carrierGradeNat'])

/** Whether the URL itself shows that the server, which worked in its client, needs the setting. */
export function isOnLocalNetwork(target: Target): boolean {
  const host = target.type === 'http' && URL.parse(target.url)?.hostname.replaceAll(/[[\]]/g, '')
  if (!host || host === 'localhost') return false
  return ipaddr.isValid(host)
    ? PRIVATE_RANGES.has(ipaddr.process(host).range())
    : LOCAL_NAME.test(host)
}

/** Of a Connection that is already saved, the values that it still lacks. */
export function stillMissing({ server, source, renewed, namesake }: Candidate): MissingValue[] {
  if (!source) return server.missing
  // What is entered for the file's server must not go to another.
  if (namesake?.doubt === 'server') return []
  const open = variablesIn(renewed ?? source.target)
  return server.missing.filter(({ variable }) => open.includes(variable))
}

/** Why saving it would be refused. A value that is still missing may yet put that right. */
function faultsOf({ source, server: { target, missing } }: Candidate): string[] {
  try {
    if (target && !source && missing.length === 0) validTarget(target)
    return []
  } catch (error) {
    return [messageOf(error)]
  }
}

function shown(target: Target | undefined): Partial<ImportedConnection> {
  const masked = target && maskedTarget(target)
  if (masked?.type !== 'stdio') return { url: masked?.url }
  return { command: masked.command, args: masked.args, env: masked.env, cwd: masked.cwd }
}

function remarksOn({
  name,
  entries,
  server: { target, toolsOff, toolsOn, ...server },
}: Candidate): string[] {
  return [
    name !== server.name && `Named "${name}" here, since "${server.name}" is not free.`,
    entries.some(({ missing }) => missing.length > server.missing.length) &&
      'One client asks for its secret, and will use the one that the other has.',
    server.perWindow?.needsClient &&
      'Its client completes it for each window, so it runs once that client is connected.',
    target?.type === 'stdio' &&
      target.sandbox &&
      commandLine('Confined:', sandboxWords(target.sandbox)),
    toolsOff.length > 0 && `These Tools stay off: ${toolsOff.join(', ')}.`,
    toolsOn && `Its client will get only these Tools: ${toolsOn.join(', ') || 'none'}.`,
    target && isOnLocalNetwork(target) && 'It is on a private network, which will be allowed.',
  ].filter((remark) => typeof remark === 'string')
}

/** The variables that stay in a connected entry, so that each window gives the command its own. */
function givenByClient({ entries }: Candidate): string[] {
  return entries.flatMap(({ target, perWindow, file }) =>
    target?.type === 'stdio' && perWindow && file?.project === undefined
      ? variablesIn({ ...target, command: '', cwd: undefined })
      : [],
  )
}

export async function describe(
  deps: ImportDeps,
  candidate: Candidate,
): Promise<ImportedConnection> {
  const { key, name, server, entries, source, renewed, answerNames } = candidate
  const inputs = stillMissing(candidate)
  const unset = source ? [] : await unsetVariables(deps, server.target)
  const given = new Set(givenByClient(candidate)).intersection(new Set(unset))
  const needs = [
    ...inputs.map(({ label }) => `Needs a value: ${label}.`),
    ...unset.map((variable) =>
      given.has(variable)
        ? `The variable ${variable} is not set here. Once its client is connected, each window gives its own.`
        : `The variable ${variable} is not set.`,
    ),
  ]
  const faults = faultsOf(candidate)
  const ready = source ? 'exists' : 'new'
  const waiting = needs.length > 0 ? 'needs_input' : ready
  const status = renewed ? 'update' : waiting
  const remarks = source ? [] : remarksOn(candidate)
  remarks.push(...(candidate.namesake?.remarks ?? []))
  if (renewed)
    remarks.push('Its secret replaces the one in Toolwatch, for every Agent that has it.')
  const clients = entries.flatMap(({ file }) => (file?.client ? [CLIENTS[file.client].name] : []))
  return {
    key,
    name,
    ...shown(server.target),
    enabled: source?.enabled ?? server.options.enabled !== false,
    status: server.target && faults.length === 0 ? status : 'unsupported',
    waits_for_client: faults.length === 0 && given.size > 0 && given.size === needs.length,
    problems: [...server.problems, ...faults, ...needs, ...remarks],
    clients: [...new Set(clients)],
    inputs: inputs.map((it) => ({ ...it, variable: answerNames.get(it.variable) ?? it.variable })),
    source_id: source?.source_id ?? null,
    imported: false,
  }
}
