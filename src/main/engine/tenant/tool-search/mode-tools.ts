export const FIND_TOOL = 'find_tools'
export const CALL_TOOL = 'call_tool'

export const DEFAULT_MATCHES = 5
export const MOST_MATCHES = 20

/** All that an Agent in search mode is offered. No model name can equal these. */
export const SEARCH_MODE_TOOLS = [
  {
    name: FIND_TOOL,
    description: `Search the available tools by what you want to do. Returns the best matches with their names and input schemas; run one with ${CALL_TOOL}.`,
    inputSchema: {
      type: 'object',
      properties: {
        query: {
          type: 'string',
          description: 'A few words about the action and the system, such as "create github issue"',
        },
        limit: { type: 'integer', minimum: 1, maximum: MOST_MATCHES, default: DEFAULT_MATCHES },
      },
      required: ['query'],
    },
    annotations: { readOnlyHint: true },
  },
  {
    name: CALL_TOOL,
    description: `Run a tool that ${FIND_TOOL} returned.`,
    inputSchema: {
      type: 'object',
      properties: {
        name: { type: 'string', description: "The tool's exact name" },
        arguments: { type: 'object', description: "Arguments that fit the tool's input schema" },
      },
      required: ['name'],
    },
  },
]
