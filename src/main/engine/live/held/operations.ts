import { parseExact } from '../../../../mcp/json.ts'
import type { Effect } from '../../../../shared/contract/effect.ts'
import type { HeldCall, heldContract, HeldSummary } from '../../../../shared/contract/held.ts'
import type { Handlers } from '../../../../shared/contract/index.ts'
import { cautiousEffect } from '../../../../shared/effects/cautious.ts'
import { LIMITS } from '../../../../shared/limits.ts'
import { shortened } from '../../../../shared/text.ts'
import { timestamp } from '../../../../shared/time.ts'
import type { Masker } from '../../base/secrets/masker.ts'
import type { Catalog } from '../../tenant/catalog/catalog.ts'
import type { HeldCalls } from './held-calls.ts'
import type { Hold } from './hold.ts'
import { previewOf } from './preview.ts'

interface HeldOperationsDeps {
  masker: Masker
  catalog: Catalog
  held: HeldCalls
}

export function heldOperations(deps: HeldOperationsDeps): Handlers<typeof heldContract> {
  const { catalog, held, masker } = deps
  const effects = new WeakMap<Hold, Effect>()

  function short(text: string, length: number): string {
    return shortened(masker.maskStart(text, length + 1), length).toWellFormed()
  }

  /** From the masked arguments, since the evidence quotes them. */
  function effectOf(hold: Hold): Effect {
    const { tool, argumentsJson } = hold.request
    const effect =
      effects.get(hold) ??
      cautiousEffect(
        JSON.parse(catalog.definitions.json(tool.definitionId)),
        parseExact(masker.maskJson(argumentsJson)),
      )
    effects.set(hold, effect)
    return effect
  }

  function summaryOf(hold: Hold): HeldSummary {
    const { id, agent, session, tool, modelName, runId } = hold.request
    const { ruleIds, repeatedCallId } = hold.asks
    const clientName = session.profile.info?.name
    return {
      id: String(id),
      agent_id: agent.id,
      agent_name: agent.name,
      source_id: tool.source.id,
      source_name: tool.source.name,
      native_tool_name: tool.nativeName,
      model_tool_name: modelName ?? null,
      client_name: clientName ? short(clientName, LIMITS.nameCharacters) : null,
      folder: session.launch ? masker.mask(session.launch.folder) : null,
      remote: session.remote ?? null,
      session_kind: session.kind,
      run_id: runId ?? null,
      arguments_preview: previewOf(hold.request, masker),
      effect: effectOf(hold),
      rule_ids: [...ruleIds],
      repeats_call_id: repeatedCallId === undefined ? null : String(repeatedCallId),
      held_at: timestamp(hold.heldAt),
      expires_at: timestamp(hold.expiresAt),
    }
  }

  function viewOf(hold: Hold): HeldCall {
    const { argumentsJson, extrasJson = null } = hold.request
    const arguments_json = masker.maskJson(argumentsJson)
    const extras_json = extrasJson && masker.maskJson(extrasJson)
    const masked = arguments_json !== argumentsJson || extras_json !== extrasJson
    return { ...summaryOf(hold), arguments_json, extras_json, masked }
  }

  return {
    'held.list': () => ({ calls: held.all().map(viewOf) }),
    'held.summaries': () => ({ calls: held.all().map(summaryOf) }),
    'held.get': ({ id }) => viewOf(held.find(id)),
    'held.allow': ({ id, session }) => ({ id, state: held.allow(id, session) }),
    'held.decline': ({ id, note }) => ({ id, state: held.decline(id, note) }),
  }
}
