import type { Handlers } from '../../../shared/contract/index.ts'
import type { Source, sourceContract } from '../../../shared/contract/sources.ts'
import { ToolwatchError } from '../../../shared/errors.ts'
import { toolView } from '../catalog/view.ts'
import { checkOnce } from '../checks/check-once.ts'
import type { Core } from '../core.ts'
import { oauthOptions } from '../oauth/index.ts'
import { isChecked, type SourceRecord } from './source.ts'
import { withoutStaleCredentials } from './target-rules.ts'
import { sourceView } from './view.ts'

export function sourceOperations(core: Core): Handlers<typeof sourceContract> {
  const { approvals, catalog, checks, secrets, sources, upstreams } = core

  async function saved(source: SourceRecord, wait: boolean): Promise<Source> {
    if (wait && isChecked(source)) await checks.check(source)
    return sourceView(core, source)
  }

  function checkable(reference: string): SourceRecord {
    const source = sources.findLive(reference)
    if (isChecked(source)) return source
    throw new ToolwatchError('invalid_input', `"${source.name}" is disabled. Enable it first.`)
  }

  return {
    'sources.list': () => ({ sources: sources.all().map((source) => sourceView(core, source)) }),
    'sources.get': ({ source }) => sourceView(core, sources.find(source)),
    'sources.add': async ({ name, target, wait, ...options }) =>
      saved(await sources.add(name, target, options), wait),

    async 'sources.update'({
      source: reference,
      name,
      target,
      credential_given,
      wait,
      ...options
    }) {
      const source = sources.find(reference)
      await sources.update(source, { name, target, credentialGiven: credential_given, options })
      return saved(source, wait)
    },

    async 'sources.remove'(input) {
      const source = sources.find(input.source)
      await sources.remove(source)
      return sourceView(core, source)
    },

    async 'sources.forget'(input) {
      const source = sources.findDeleted(input.source)
      await sources.forget(source)
      return sourceView(core, source)
    },

    'sources.restart'(input) {
      const source = checkable(input.source)
      void upstreams.close(source)
      core.pauses.clear(source)
      checks.settingsChanged(source)
      return saved(source, true)
    },

    async 'sources.check'(input) {
      const source = checkable(input.source)
      const summary = await checks.checkNow(source)
      const now = core.clock.now()
      const tools = summary.ok ? [...catalog.toolsOf(source).values()] : []
      return { ...summary, tools: tools.map((tool) => toolView(core, tool, now)) }
    },

    async 'sources.test'({ target, contract, source: reference, credential_given }) {
      const lender = reference === undefined ? undefined : sources.findLive(reference)
      const tested = withoutStaleCredentials(target, lender?.target ?? null, credential_given)
      const unchanged = JSON.stringify(tested) === JSON.stringify(lender?.target)
      const { check } = await checkOnce(tested, contract ?? lender?.options.contract, core.env, {
        clock: core.clock,
        shellEnv: core.shellEnv,
        ...(lender && { stored: (name) => secrets.get(lender.id, name) }),
        ...(lender && unchanged && { upstream: oauthOptions(core, lender) }),
      })
      return check
    },

    'sources.wire': ({ source }) => ({ entries: upstreams.wireOf(sources.find(source)).entries() }),

    'sources.approve'({ source: reference, tools }) {
      const source = sources.findLive(reference)
      const chosen = tools?.map(({ native_tool_name: name, definition_hash: seen }) => {
        const tool = catalog.find(source, name)
        if (seen === undefined || seen === catalog.definitions.hash(tool.definitionId)) return tool
        const message = `"${name}" has changed again since you looked. Review its new definition.`
        throw new ToolwatchError('invalid_input', message)
      })
      approvals.approve(source, chosen ?? approvals.awaiting(source))
      return sourceView(core, source)
    },
  }
}
