import type { Handlers } from '../../../../shared/contract/index.ts'
import type { lintContract, LintReport } from '../../../../shared/contract/lint.ts'
import type { Target } from '../../../../shared/contract/target.ts'
import { ToolwatchError } from '../../../../shared/errors.ts'
import type { Masker } from '../../base/secrets/masker.ts'
import type { Logins } from '../../live/logins/logins.ts'
import { type ConfinementDeps, confinementOf } from '../../live/sandbox/confinement.ts'
import type { Upstreams } from '../../live/upstreams/upstreams.ts'
import { isChecked, type SourceRecord } from '../../tenant/sources/source.ts'
import type { Sources } from '../../tenant/sources/sources.ts'
import type { TargetSecrets } from '../../tenant/sources/target-secrets.ts'
import type { Environment, UpstreamOptions } from '../../upstream/types.ts'

interface LintDeps extends ConfinementDeps {
  env: Environment
  shellEnv: () => Promise<Environment>
  masker: Masker
  sources: Sources
  targets: TargetSecrets
  logins: Logins
  upstreams: Upstreams
}

interface Run {
  source: SourceRecord
  target: Target
  /** What was asked for. Another request for the same joins the run. */
  terms: string
  running: Promise<LintReport> | undefined
  stopping: AbortController
  /** This run's, or until it has ended the one before. */
  report: LintReport | undefined
}

function lintable(source: SourceRecord): Target {
  const { name, target } = source
  if (target && isChecked(source)) return target
  const why = target
    ? 'is disabled. Enable it first.'
    : 'is a Tool Host, whose MCP is written by Toolwatch itself.'
  throw new ToolwatchError('invalid_input', `"${name}" ${why}`)
}

/** It takes no lease, so no client's process or session is used, ended or restarted. */
function optionsFor(deps: LintDeps, source: SourceRecord, target: Target): UpstreamOptions {
  const { clock, env, shellEnv, masker, targets, logins } = deps
  return {
    clock,
    env,
    shellEnv,
    mask: masker.mask,
    confinement: confinementOf(deps, source),
    target: () => targets.fill(source.id, target),
    contract: () => source.options.contract,
    ...logins.upstreamOptions(source),
  }
}

function isCurrent({ source, target }: Run): boolean {
  return JSON.stringify(target) === JSON.stringify(source.target)
}

/** Resolves once their processes and sessions have ended. */
async function stop(runs: Run[], why: string): Promise<void> {
  const reason = new ToolwatchError('unavailable', `Lint was stopped, because ${why}.`)
  for (const { stopping } of runs) stopping.abort(reason)
  await Promise.allSettled(runs.map(async ({ running }) => running))
}

export function lintOperations(deps: LintDeps): Handlers<typeof lintContract> {
  const { events, sources, upstreams } = deps
  const runs = new WeakMap<SourceRecord, Run>()
  const underWay = new Set<Run>()

  upstreams.closing.on(() => stop([...underWay], 'the engine is stopping'))
  sources.saved.on(() =>
    stop(
      [...underWay].filter((run) => !isCurrent(run) || !isChecked(run.source)),
      'its Connection was edited, disabled or deleted',
    ),
  )

  function latest(source: SourceRecord): Run | undefined {
    const run = runs.get(source)
    return run && isCurrent(run) ? run : undefined
  }

  return {
    async 'lint.run'({ source: reference, revision: asked, timeout_seconds }) {
      const source = sources.findLive(reference)
      const revision = asked ?? source.options.revision ?? undefined
      const target = lintable(source)
      const terms = JSON.stringify([revision, timeout_seconds])
      const before = latest(source)
      if (before?.running && before.terms === terms && !before.stopping.signal.aborted)
        return before.running
      const options = { ...optionsFor(deps, source, target), revision }
      const stopping = new AbortController()
      const bounds = { timeoutSeconds: timeout_seconds, signal: stopping.signal }
      const running = import('./lint.ts').then(({ lint }) => lint(options, bounds))
      const run: Run = { source, target, terms, running, stopping, report: before?.report }
      runs.set(source, run)
      underWay.add(run)
      events.changed('sources')
      try {
        return (run.report = await running)
      } finally {
        run.running = undefined
        underWay.delete(run)
        events.changed('sources')
      }
    },

    'lint.last'({ source }) {
      const run = latest(sources.find(source))
      return { running: run?.running !== undefined, report: run?.report ?? null }
    },
  }
}
