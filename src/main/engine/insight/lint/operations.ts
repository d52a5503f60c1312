import type { Handlers } from '../../../../shared/contract/index.ts'
import type { lintContract, LintReport } from '../../../../shared/contract/lint.ts'
import type { Target } from '../../../../shared/contract/target.ts'
import { ToolwatchError } from '../../../../shared/errors.ts'
import type { Clock } from '../../base/clock.ts'
import type { Events } from '../../base/events.ts'
import type { Masker } from '../../base/secrets/masker.ts'
import type { Logins } from '../../live/logins/logins.ts'
import { isChecked, type SourceRecord } from '../../tenant/sources/source.ts'
import type { Sources } from '../../tenant/sources/sources.ts'
import type { TargetSecrets } from '../../tenant/sources/target-secrets.ts'
import type { Environment, UpstreamOptions } from '../../upstream/types.ts'

interface LintDeps {
  clock: Clock
  events: Events
  env: Environment
  shellEnv: () => Promise<Environment>
  masker: Masker
  sources: Sources
  targets: TargetSecrets
  logins: Logins
}

interface Run {
  target: Target
  /** What was asked for. Another request for the same joins the run. */
  terms: string
  running: Promise<LintReport> | undefined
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
    target: () => targets.fill(source.id, target),
    contract: () => source.options.contract,
    ...logins.upstreamOptions(source),
  }
}

export function lintOperations(deps: LintDeps): Handlers<typeof lintContract> {
  const { events, sources } = deps
  const runs = new WeakMap<SourceRecord, Run>()

  function latest(source: SourceRecord): Run | undefined {
    const run = runs.get(source)
    return JSON.stringify(run?.target) === JSON.stringify(source.target) ? run : undefined
  }

  return {
    async 'lint.run'({ source: reference, revision, timeout_seconds }) {
      const source = sources.findLive(reference)
      const target = lintable(source)
      const terms = JSON.stringify([revision, timeout_seconds])
      const before = latest(source)
      if (before?.running && before.terms === terms) return before.running
      const options = { ...optionsFor(deps, source, target), revision }
      const running = import('./lint.ts').then(({ lint }) => lint(options, timeout_seconds))
      const run: Run = { target, terms, running, report: before?.report }
      runs.set(source, run)
      events.changed('sources')
      try {
        return (run.report = await running)
      } finally {
        run.running = undefined
        events.changed('sources')
      }
    },

    'lint.last'({ source }) {
      const run = latest(sources.find(source))
      return { running: run?.running !== undefined, report: run?.report ?? null }
    },
  }
}
