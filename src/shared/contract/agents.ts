import { z } from 'zod'
import { REASONS } from '../domain.ts'
import { displayName, nothing, operation, reference, time } from './operation.ts'
import { tool } from './tools.ts'

const agent = z.object({
  id: z.string(),
  name: z.string(),
  source_ids: z.array(z.string()),
  /** The id of the client app that this Agent stands for, when known. */
  client: z.string().nullable(),
  search_mode: z.boolean(),
  /** The Tools of its Sources' catalogs that either endpoint offers it. */
  offered_tool_count: z.int(),
  created_at: time,
  last_seen_at: time.nullable(),
})
export type Agent = z.output<typeof agent>

const agentWithToken = agent.extend({ token: z.string() })

const agentTool = tool.extend({
  switched_on: z.boolean(),
  /** Null while the Tool is offered, if only at its Source endpoint. */
  withheld_because: z.enum(REASONS).nullable(),
  /** It is in no catalog: the server lists it only to some client sessions. */
  session_only: z.boolean(),
})
export type AgentTool = z.output<typeof agentTool>

const ofSource = z.object({
  source_id: z.string(),
  source_name: z.string(),
  native_tool_name: z.string(),
})

const nameChange = ofSource.extend({ old_name: z.string(), new_name: z.string() })
export type NameChange = z.output<typeof nameChange>
const nameChanges = z.object({ changes: z.array(nameChange) })

export const oneAgent = z.object({ agent: reference })
const assignment = oneAgent.extend({ sources: z.array(reference) })

export const agentContract = {
  /** By name, without the built-in Playground. */
  'agents.list': operation(nothing, z.object({ agents: z.array(agent) })),
  'agents.get': operation(oneAgent, agent),
  'agents.add': operation(
    z.object({
      name: displayName,
      client: z.string().optional(),
      sources: z.array(reference).default([]),
    }),
    agentWithToken,
  ),
  'agents.update': operation(
    oneAgent.extend({
      name: displayName.optional(),
      client: z.string().nullable().optional(),
      search_mode: z.boolean().optional(),
    }),
    agent,
  ),
  'agents.assign': operation(assignment, agent),
  'agents.unassign': operation(assignment, agent),
  'agents.rotate': operation(oneAgent, agentWithToken),
  'agents.remove': operation(oneAgent, agent),
  /** The Tools of the Agent's Sources that either endpoint could offer, in an order that switching one does not change. */
  'agents.tools': operation(
    oneAgent.extend({
      query: z.string().optional(),
      offset: z.int().min(0).default(0),
      limit: z.int().min(1).optional(),
    }),
    z.object({
      tools: z.array(agentTool),
      total: z.int(),
      /** Names that are switched off, and that are not among its Tools now. */
      other_switches: z.array(ofSource),
    }),
  ),
  /** `tool` is a model name, or a native name when `source` is given. */
  'agents.switchTool': operation(
    oneAgent.extend({ tool: z.string(), source: reference.optional(), on: z.boolean() }),
    /** `listed` is false when neither a Check nor a session has listed that Tool. The switch holds anyway. */
    agent.extend({ listed: z.boolean() }),
  ),
  /** The model names that have changed since they were listed to the Agent, or acknowledged. */
  'agents.nameChanges': operation(oneAgent, nameChanges),
  /** Gives those that it acknowledged: all, or only the ones with these new names. */
  'agents.acknowledgeNames': operation(
    oneAgent.extend({ new_names: z.array(z.string()).optional() }),
    nameChanges,
  ),
}
