import { setImmediate } from 'node:timers/promises'
import type {
  ImportedConnection,
  ImportFrom,
  ImportResult,
} from '../../../../../shared/contract/clients.ts'
import type { ParsedInput } from '../../../../../shared/contract/index.ts'
import type { Source } from '../../../../../shared/contract/sources.ts'
import { target as targetSchema, type Target } from '../../../../../shared/contract/target.ts'
import { ToolwatchError } from '../../../../../shared/errors.ts'
import { REFERENCE } from '../../../../../shared/targets/placeholders.ts'
import { keepToolsOff } from '../../../tenant/agents/rows.ts'
import { folded } from '../../../tenant/names.ts'
import { InputUses } from '../exported/asked.ts'
import { startReview } from '../exported/review.ts'
import type { Machine } from '../known/machine.ts'
import { loadPairing } from '../pairing/pairing.ts'
import type { ConfigEntry } from '../read/entries.ts'
import { standsForMissing, type MissingValue } from '../read/server.ts'
import { candidatesOf, type Candidate } from './candidates.ts'
import type { ImportDeps } from './deps.ts'
import { describe, isOnLocalNetwork, stillMissing } from './describe.ts'
import { importExtras, NO_EXTRAS } from './exported.ts'
import { gather } from './gather.ts'

/** The values that the user gave, by the variable that stands for each. */
type Answers = Record<string, string>

interface Saving {
  answers: Answers
  /** Present for an export, whose settings are taken as they are. */
  uses: InputUses | undefined
}

/** What the file calls a password is kept as one, whatever it looks like. */
function answered(target: Target, missing: MissingValue[], answers: Answers): Target {
  const answerFor = (whole: string, name: string): string =>
    (standsForMissing(name) && answers[name]) || whole
  const text = JSON.stringify(target, (_key, value: unknown) =>
    typeof value === 'string' ? value.replaceAll(REFERENCE, answerFor) : value,
  )
  const passwords = missing.flatMap(({ variable, secret }) => (secret && answers[variable]) || [])
  const marked = [...(target.secret_values ?? []), ...passwords]
  return { ...targetSchema.parse(JSON.parse(text)), secret_values: marked }
}

/** Undefined when there was nothing to save. */
async function save(
  deps: ImportDeps,
  candidate: Candidate,
  { answers, uses }: Saving,
): Promise<Source | undefined> {
  const { name, server, source, renewed } = candidate
  const open = source ? (renewed ?? source.target) : server.target
  if (!open) return undefined
  const missing = stillMissing(candidate)
  const target = answered(open, missing, answers)
  if (source) {
    if (!renewed && !missing.some(({ variable }) => answers[variable])) return undefined
    return deps.invoke('sources.update', { source: source.source_id, target, wait: false })
  }
  const fromClient = !uses
  const reach = fromClient && isOnLocalNetwork(target) && { allow_private_network: true }
  const own = uses?.withoutOthers(open, target) ?? target
  const added = await deps.invoke('sources.add', {
    contract: 'extended',
    ...(fromClient && target.type === 'stdio' && { follow_client: true }),
    ...server.options,
    name,
    target: { ...own, ...reach },
    wait: false,
  })
  keepToolsOff(deps.db, added.source_id, server.toolsOff)
  uses?.note(added.source_id, open, own)
  startReview(deps.approvals, deps.sources.find(added.source_id), server)
  return added
}

async function importOne(
  deps: ImportDeps,
  candidate: Candidate,
  saving: Saving,
): Promise<ImportedConnection> {
  const answers = Object.fromEntries(
    [...candidate.answerNames].map(([variable, name]) => [variable, saving.answers[name] ?? '']),
  )
  const missing = candidate.server.missing.filter(({ variable }) => !answers[variable])
  const row = await describe(deps, { ...candidate, server: { ...candidate.server, missing } })
  if (row.status === 'unsupported') return row
  try {
    const source = await save(deps, candidate, { ...saving, answers })
    return source ? { ...row, source_id: source.source_id, imported: true } : row
  } catch (error) {
    if (!(error instanceof ToolwatchError) || error.code === 'store_unusable') throw error
    const status = error.code === 'keychain_unavailable' ? 'needs_input' : 'unsupported'
    return { ...row, status, waits_for_client: false, problems: [error.message, ...row.problems] }
  }
}

/** Without `chosen` it is a preview. One entry that fails never stops the others. */
export async function runImport(
  deps: ImportDeps,
  machine: Machine,
  from: ImportFrom,
  chosen?: Pick<ParsedInput<'clients.import'>, 'keys' | 'answers' | 'settings'>,
): Promise<ImportResult> {
  const gathered = gather(machine, from)
  const pairing = await loadPairing(deps, machine.home)
  const candidates = await candidatesOf(deps, gathered, pairing, machine.home)
  const keys = new Set(chosen?.keys)
  if (new Set(candidates.map(({ key }) => key).filter((key) => keys.has(key))).size < keys.size) {
    const message = 'A config has changed since it was shown. Nothing was imported: look again.'
    throw new ToolwatchError('invalid_input', message)
  }

  const uses = gathered.extras && new InputUses(deps)
  const connections: ImportedConnection[] = []
  const pairs: { entry: ConfigEntry; sourceId: string }[] = []
  const sourceIds = new Map<string, string>()
  for (const candidate of candidates) {
    const row =
      chosen && keys.has(candidate.key)
        ? await importOne(deps, candidate, { answers: chosen.answers, uses })
        : await describe(deps, candidate)
    connections.push(row)
    // Nothing above has to wait for I/O, so Calls would otherwise wait for the whole import.
    await setImmediate()
    const { source_id: sourceId, imported } = row
    // An update that was not made is offered again.
    if (!chosen || sourceId === null || (candidate.renewed && !imported)) continue
    pairs.push(...candidate.entries.map((entry) => ({ entry, sourceId })))
    if (!candidate.namesake?.doubt) sourceIds.set(folded(candidate.server.name), sourceId)
  }
  pairing.memory.remember(pairs)

  const { extras, files } = gathered
  const apply = chosen && { settings: chosen.settings, sourceIds }
  return { connections, files, ...(extras ? await importExtras(deps, extras, apply) : NO_EXTRAS) }
}
