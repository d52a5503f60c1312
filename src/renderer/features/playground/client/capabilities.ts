import { APP_MIME_TYPE } from '../../../../mcp/apps.ts'
import { hasTasksExtension, TASKS_EXTENSION } from '../../../../mcp/capabilities.ts'
import { isJsonObject, type JsonObject, objectOf } from '../../../../mcp/json.ts'
import { withMember } from '../form/values.ts'

/** One checkbox over the capabilities' JSON. It leaves whatever else is there alone. */
interface CapabilitySwitch {
  label: string
  isOn: (capabilities: JsonObject) => boolean
  set: (capabilities: JsonObject, on: boolean) => JsonObject
}

const APPS = 'io.modelcontextprotocol/ui'

/** Sets a member of a member, which goes itself when it is left empty. */
function withInner(all: JsonObject, outer: string, inner: string, value: unknown): JsonObject {
  const changed = withMember(objectOf(all[outer]), inner, value)
  return withMember(all, outer, Object.keys(changed).length > 0 ? changed : undefined)
}

function plain(label: string, name: string, value: JsonObject): CapabilitySwitch {
  return {
    label,
    isOn: (all) => isJsonObject(all[name]),
    set: (all, on) => withMember(all, name, on ? value : undefined),
  }
}

/** An empty `elicitation` means forms. */
function withModes(all: JsonObject): JsonObject {
  const isBare = isJsonObject(all.elicitation) && Object.keys(all.elicitation).length === 0
  return isBare ? { ...all, elicitation: { form: {} } } : all
}

function elicitation(label: string, mode: string): CapabilitySwitch {
  return {
    label,
    isOn: (all) => isJsonObject(objectOf(withModes(all).elicitation)[mode]),
    set: (all, on) => withInner(withModes(all), 'elicitation', mode, on ? {} : undefined),
  }
}

export const CAPABILITY_SWITCHES: CapabilitySwitch[] = [
  elicitation('Form elicitation', 'form'),
  elicitation('URL elicitation', 'url'),
  plain('Sampling', 'sampling', { tools: {} }),
  plain('Roots', 'roots', { listChanged: true }),
  {
    label: 'MCP tasks',
    isOn: (all) => isJsonObject(all.tasks) || hasTasksExtension(all),
    set(all, on) {
      const requests = { elicitation: { create: {} }, sampling: { createMessage: {} } }
      const legacy = withMember(all, 'tasks', on ? { requests } : undefined)
      return withInner(legacy, 'extensions', TASKS_EXTENSION, on ? {} : undefined)
    },
  },
  {
    label: 'Apps',
    isOn: (all) => isJsonObject(objectOf(all.extensions)[APPS]),
    set: (all, on) =>
      withInner(all, 'extensions', APPS, on ? { mimeTypes: [APP_MIME_TYPE] } : undefined),
  },
]
