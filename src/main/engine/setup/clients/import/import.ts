import { setImmediate } from 'node:timers/promises'
import type {
  ImportedConnection,
  ImportFrom,
  ImportResult,
} from '../../../../../shared/contract/clients.ts'
import type { ParsedInput } from '../../../../../shared/contract/index.ts'
import type { Source } from '../../../../../shared/contract/sources.ts'
import { ToolwatchError } from '../../../../../shared/errors.ts'
import { keepToolsOff } from '../../../tenant/agents/tools-off.ts'
import type { Machine } from '../known/machine.ts'
import { loadPairing } from '../pairing/pairing.ts'
import { answered, splitAnswers, storeHidden, type Answers } from './answers.ts'
import { candidatesOf, type Candidate } from './candidates.ts'
import type { ImportDeps } from './deps.ts'
import { describe, stillMissing } from './describe.ts'
import { applyExtras, describeExtras, newExtras } from './exported.ts'
import { gather } from './gather.ts'
import { isOnLocalNetwork } from './local-network.ts'

interface Saving {
  answers: Answers
  /** False for an export, whose settings are taken as they are. */
  fromClient: boolean
  home: string
}

/** Undefined when there was nothing to save. */
async function save(
  deps: ImportDeps,
  candidate: Candidate,
  { answers, fromClient, home }: Saving,
): Promise<Source | undefined> {
  const { name, server, source } = candidate
  const open = source ? source.target : server.target
  if (!open) return undefined
  const { plain, hidden } = splitAnswers(open, stillMissing(candidate), answers)
  const target = answered(open, plain)
  if (source) {
    if (Object.keys({ ...plain, ...hidden }).length === 0) return undefined
    const change = { source: source.source_id, target, wait: false }
    return storeHidden(deps, await deps.invoke('sources.update', change), hidden)
  }
  const reach = fromClient && isOnLocalNetwork(target) && { allow_private_network: true }
  const folder = target.type === 'stdio' && { cwd: target.cwd ?? home }
  const added = await deps.invoke('sources.add', {
    contract: 'extended',
    ...server.options,
    name,
    target: { ...target, ...reach, ...folder },
    wait: false,
  })
  keepToolsOff(deps.db, added.source_id, server.toolsOff)
  if (server.withheld?.length)
    deps.approvals.withhold(deps.sources.find(added.source_id), server.withheld)
  return storeHidden(deps, added, hidden)
}

async function importOne(
  deps: ImportDeps,
  candidate: Candidate,
  saving: Saving,
): Promise<ImportedConnection> {
  const missing = candidate.server.missing.filter(({ variable }) => !saving.answers[variable])
  const row = await describe(deps, { ...candidate, server: { ...candidate.server, missing } })
  if (row.status === 'unsupported') return row
  try {
    const source = await save(deps, candidate, saving)
    return source ? { ...row, source_id: source.source_id, imported: true } : row
  } catch (error) {
    if (!(error instanceof ToolwatchError) || error.code === 'store_unusable') throw error
    const status = error.code === 'keychain_unavailable' ? 'needs_input' : 'unsupported'
    return { ...row, status, problems: [error.message, ...row.problems] }
  }
}

/** Without `chosen` it is a preview. One entry that fails never stops the others. */
export async function runImport(
  deps: ImportDeps,
  machine: Machine,
  from: ImportFrom,
  chosen?: Pick<ParsedInput<'clients.import'>, 'keys' | 'answers'>,
): Promise<ImportResult> {
  const gathered = gather(machine, from)
  const pairing = await loadPairing(deps, machine.home)
  const candidates = await candidatesOf(gathered, pairing, machine.home)
  const keys = new Set(chosen?.keys)
  if (new Set(candidates.map(({ key }) => key).filter((key) => keys.has(key))).size < keys.size) {
    const message = 'A config has changed since it was shown. Nothing was imported: look again.'
    throw new ToolwatchError('invalid_input', message)
  }

  const connections: ImportedConnection[] = []
  const sourceIds = new Map<string, string>()
  for (const candidate of candidates) {
    const row =
      chosen && keys.has(candidate.key)
        ? await importOne(deps, candidate, {
            answers: chosen.answers,
            fromClient: !gathered.extras,
            home: machine.home,
          })
        : await describe(deps, candidate)
    connections.push(row)
    // Nothing above has to wait for I/O, so Calls would otherwise wait for the whole import.
    await setImmediate()
    if (!chosen || row.source_id === null) continue
    pairing.remember(candidate.entries, row.source_id)
    sourceIds.set(candidate.server.name, row.source_id)
  }

  const extras = gathered.extras && (await newExtras(deps, gathered.extras))
  const failures = extras && chosen ? await applyExtras(deps, extras, sourceIds) : []
  const notes = extras ? [...describeExtras(extras), ...failures] : []
  return { connections, files: gathered.files, notes }
}
