import { spawn } from 'node:child_process'
import { lstatSync, mkdirSync, mkdtempSync } from 'node:fs'
import { homedir } from 'node:os'
import { resolve } from 'node:path'
import { installation } from '../../../../installation/paths.ts'
import type { Refusal } from '../../../../shared/contract/sandbox.ts'
import { refusalSentence } from '../../../../shared/words/sandbox.ts'
import { Signal } from '../../base/events.ts'
import { withoutInherited } from '../processes/descriptors.ts'
import { spawnFault, type Started, startFault } from '../started.ts'
import type { Environment, UpstreamOptions } from '../types.ts'
import type { NotStarted, Order, Report } from './messages.ts'
import { removeTree } from './remove-tree.ts'

/** The supervisor finds the data folder and the keychain by these, and the way to allowed hosts. */
const FOR_SUPERVISOR = /^(?:XDG_DATA_HOME|(?:HTTPS?|NO)_PROXY)$/i
const QUOTED_REFUSALS = 3

const IF_REFUSED = 'If it should have what it was refused, add that to its sandbox’s grants.'
const IF_UNSEEN =
  'It runs in a sandbox, where files that it was not granted seem not to exist. Add what it needs to its grants.'

function supervisorVariables(env: Environment): Environment {
  const wanted = Object.entries(env).filter(([name]) => FOR_SUPERVISOR.test(name))
  // A relative path would mean another folder from where the supervisor runs.
  const TOOLWATCH_HOME = env.TOOLWATCH_HOME && resolve(env.TOOLWATCH_HOME)
  return { ...Object.fromEntries(wanted), HOME: homedir(), TOOLWATCH_HOME }
}

/**
 * It holds sockets, whose paths have to be short and plain. All are in one folder, which can then
 * be hidden from a command that is granted /tmp.
 */
function temporaryFolder(): string {
  const uid = process.getuid?.()
  const all = `/tmp/toolwatch-sandboxes-${uid}`
  mkdirSync(all, { recursive: true, mode: 0o700 })
  const stats = lstatSync(all)
  if (stats.isDirectory() && stats.uid === uid) return mkdtempSync(`${all}/`)
  throw spawnFault(`The sandbox needs ${all}, which is not this user’s own folder.`, 'Remove it.')
}

/**
 * Starts a command under a supervisor of its own, which alone loads the sandbox's library. The
 * command holds the pipes itself, so no message passes through the supervisor.
 */
export function startConfined(
  launch: Pick<Order, 'command' | 'args' | 'cwd' | 'inherited' | 'env' | 'grants'>,
  options: UpstreamOptions,
  shell: Environment,
): Started {
  if (process.platform !== 'linux' && process.platform !== 'darwin') {
    throw spawnFault(
      'The sandbox is not available on this system, so the command was not started.',
      'Run Toolwatch on Linux or macOS, or switch the sandbox off for this command.',
    )
  }
  const { onRefusal, ...places } = options.confinement ?? { folder: launch.cwd }
  const { run, sandboxSupervisor } = installation()
  const supervisor = run(sandboxSupervisor)
  const own = temporaryFolder()
  const child = withoutInherited((rest) =>
    spawn(supervisor.command, supervisor.args, {
      cwd: own,
      env: { ...supervisorVariables({ ...shell, ...options.env }), ...supervisor.env, TMPDIR: own },
      stdio: ['pipe', 'pipe', 'pipe', ...rest, 'ipc'],
      detached: true,
    }),
  )
  // A failure to send shows as the supervisor's exit.
  if (child.connected) child.send({ ...launch, ...places } satisfies Order, () => {})

  const notes = new Signal<string>()
  let latest: string[] = []
  let notStarted: NotStarted | undefined
  function note(refusal: Refusal): void {
    const subject = options.mask(refusal.subject)
    const masked = { ...refusal, subject, ...(subject !== refusal.subject && { grant: null }) }
    const sentence = refusalSentence(masked)
    latest = [...latest.filter((it) => it !== sentence), sentence].slice(-QUOTED_REFUSALS)
    notes.emit(sentence)
    onRefusal?.(masked)
  }
  child.on('message', (report: Report) => {
    if ('refused' in report) return note(report.refused)
    if ('notStarted' in report) return void (notStarted = report.notStarted)
    const { message, next_step } = startFault(launch.command, { code: report.noProgram }).failure
    notStarted = { message, nextStep: next_step }
  })

  return {
    child,
    confined: {
      holdsTree: process.platform === 'linux',
      notes,
      evidence: () => ['', ...latest].join(' '),
      ending: (message) => notStarted ?? { message, nextStep: latest[0] ? IF_REFUSED : IF_UNSEEN },
      tidy: () => removeTree(own).catch(() => {}),
    },
  }
}
