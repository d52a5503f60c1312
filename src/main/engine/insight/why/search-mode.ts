import type { Why } from '../../../../shared/contract/why.ts'
import { CALL_TOOL, FIND_TOOL } from '../../tenant/tool-search/mode-tools.ts'
import type { Asked } from './moment.ts'

export function isSearchModeTool({ name, source }: Asked): boolean {
  return !source && (name === FIND_TOOL || name === CALL_TOOL)
}

/** Toolwatch answers search mode's two Tools itself, so the mode alone decides. */
export function searchModeVerdict(
  { agent, name }: Asked,
  on: boolean,
): Omit<Why, 'at' | 'engine_running'> {
  const does =
    name === FIND_TOOL
      ? `It searches the Tools that ${agent.name} is offered.`
      : 'The Tool that it is asked to run must pass its own steps: ask about that name too.'
  return {
    callable: on,
    held: false,
    outcome: on ? null : 'other',
    reason: on ? null : 'unknown_tool',
    source_id: null,
    native_tool_name: null,
    source_only: false,
    steps: [
      {
        name: 'search_mode',
        label: 'Search mode is on',
        ok: on,
        rule_ids: [],
        detail: on
          ? `${name} is Toolwatch's own Tool. ${does}`
          : `${name} exists only in search mode, which is off for ${agent.name}.`,
        fix: on ? null : `Turn search mode on for ${agent.name}, or call a Tool by its model name.`,
      },
    ],
  }
}
