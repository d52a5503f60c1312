import { fromJsonSchema, McpServer } from '@modelcontextprotocol/server'
import { InMemoryTaskStore, TasksExtension } from '@modelcontextprotocol/server/ext/tasks'
import { z } from 'zod'
import { legacySessions, modernRequests, serveEras } from '../sdk-http.ts'
import { addContent, addTool, fromUser, said, text } from './content.ts'
import { addQuestions, stateCodec } from './questions.ts'
import { addTasks } from './tasks.ts'

const SCHEMA_2020 = {
  $schema: 'https://json-schema.org/draft/2020-12/schema',
  type: 'object',
  $defs: {
    address: { $anchor: 'addressDef', type: 'object', properties: { city: { type: 'string' } } },
  },
  properties: { name: { type: 'string' }, address: { $ref: '#/$defs/address' } },
  additionalProperties: false,
  ...JSON.parse('{"if":{"required":["address"]},"then":{"required":["name"]},"else":{}}'),
}
const ROOT_ALL_OF = { allOf: [{ anyOf: [{ required: ['name'] }, { required: ['address'] }] }] }

function addReports(server) {
  for (const name of ['test_tool_with_logging', 'test_logging_tool']) {
    addTool(server, name, async (_, { mcpReq }) => {
      for (const step of ['Started', 'Working', 'Done']) await mcpReq.log('info', step)
      return said('Logged')
    })
  }
  addTool(server, 'test_tool_with_progress', async (_, { mcpReq }) => {
    const { progressToken } = mcpReq._meta ?? {}
    for (const progress of progressToken === undefined ? [] : [0, 50, 100]) {
      const params = { progressToken, progress, total: 100 }
      await mcpReq.notify({ method: 'notifications/progress', params })
    }
    return said('Done')
  })
}

/**
 * A server of both eras on the official SDK, with what the server scenarios of
 * `@modelcontextprotocol/conformance` ask for by name. With `rootAllOf: false`, the Tool of the
 * schema scenario leaves out the one keyword for which the combined endpoint would withhold it.
 */
export async function startConformanceServer({ rootAllOf = true } = {}) {
  const store = new InMemoryTaskStore()
  const schema = fromJsonSchema({ ...SCHEMA_2020, ...(rootAllOf && ROOT_ALL_OF) })
  const changes = { tools: 0, prompts: 0 }

  function makeServer(extensions) {
    const server = new McpServer(
      { name: 'conformance-upstream', version: '1.0.0' },
      {
        capabilities: { logging: {}, resources: { subscribe: true } },
        requestState: { verify: stateCodec.verify },
        extensions,
      },
    )
    addContent(server)
    addQuestions(server)
    addReports(server)
    addTool(server, 'json_schema_2020_12_tool', () => said('Valid'), schema)
    return server
  }

  const legacy = legacySessions(() => {
    const server = makeServer([])
    server.server.setRequestHandler('resources/subscribe', () => ({}))
    server.server.setRequestHandler('resources/unsubscribe', () => ({}))
    return server
  })

  const modern = modernRequests(() => {
    const tasks = new TasksExtension(store)
    const server = makeServer([tasks])
    addTasks(server, tasks)
    const region = z.object({ region: z.string().meta({ 'x-mcp-header': 'Region' }) })
    addTool(server, 'test_header', (values) => said(values.region), region)
    for (const kind of ['tool', 'prompt']) {
      addTool(server, `test_trigger_${kind}_change`, () => {
        changes[`${kind}s`]++
        modern.notify[`${kind}sChanged`]()
        return said('Changed')
      })
    }
    addTool(server, `version_${changes.tools}`, () => said('New'))
    server.registerPrompt(`version_${changes.prompts}`, { description: 'New.' }, () =>
      fromUser(text('New')),
    )
    return server
  })

  const { url, close } = await serveEras({ legacy, modern })
  return {
    url,
    async close() {
      await close()
      store.close()
    },
  }
}
