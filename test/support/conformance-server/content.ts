import { completable, ResourceTemplate } from '@modelcontextprotocol/server'
import { z } from 'zod'

export const text = (words) => ({ type: 'text', text: words })
export const said = (words) => ({ content: [text(words)] })
export const fromUser = (...blocks) => ({
  messages: blocks.map((content) => ({ role: 'user', content })),
})

/** Registers a Tool whose handler takes its arguments and the request's context. */
export function addTool(server, name, handler, inputSchema = z.object({})) {
  server.registerTool(name, { description: `The suite calls ${name}.`, inputSchema }, handler)
}

const PNG = 'iVBORw0KGgo='
const image = { type: 'image', mimeType: 'image/png', data: PNG }
const embedded = (uri) => ({
  type: 'resource',
  resource: { uri, mimeType: 'text/plain', text: 'A note' },
})

const RESULTS = {
  test_simple_text: said('Hello'),
  test_error_handling: { ...said('It failed'), isError: true },
  test_image_content: { content: [image] },
  test_audio_content: { content: [{ type: 'audio', mimeType: 'audio/wav', data: 'UklGRg==' }] },
  test_embedded_resource: { content: [embedded('test://note')] },
  test_multiple_content_types: { content: [text('Mixed'), image, embedded('test://note')] },
}

const RESOURCES = {
  'test://static-text': { mimeType: 'text/plain', text: 'Some text' },
  'test://static-binary': { mimeType: 'image/png', blob: PNG },
  'test://watched-resource': { mimeType: 'text/plain', text: 'Watched' },
}

function addResources(server) {
  for (const [uri, body] of Object.entries(RESOURCES)) {
    const about = { description: `The resource ${uri}.`, mimeType: body.mimeType }
    server.registerResource(uri.slice('test://'.length), uri, about, () => ({
      contents: [{ uri, ...body }],
    }))
  }
  server.registerResource(
    'template',
    new ResourceTemplate('test://template/{id}/data', { list: undefined }),
    { description: 'Data by id.' },
    (uri, { id }) => ({ contents: [{ uri: uri.href, text: JSON.stringify({ id }) }] }),
  )
}

function addPrompts(server) {
  const city = completable(z.string(), (start) =>
    ['paris', 'parma', 'rome'].filter((name) => name.startsWith(start)),
  )
  const prompts = [
    ['test_simple_prompt', undefined, () => fromUser(text('Say hello.'))],
    ['test_prompt_with_image', undefined, () => fromUser(image, text('What is this?'))],
    [
      'test_prompt_with_arguments',
      z.object({ arg1: city, arg2: z.string() }),
      ({ arg1, arg2 }) => fromUser(text(`From ${arg1} to ${arg2}.`)),
    ],
    [
      'test_prompt_with_embedded_resource',
      z.object({ resourceUri: z.string() }),
      ({ resourceUri }) => fromUser(embedded(resourceUri), text('Read this.')),
    ],
  ]
  for (const [name, argsSchema, get] of prompts) {
    server.registerPrompt(name, { description: `The prompt ${name}.`, argsSchema }, get)
  }
}

/** The Tools, resources and prompts that answer at once. */
export function addContent(server) {
  for (const [name, result] of Object.entries(RESULTS)) addTool(server, name, () => result)
  addResources(server)
  addPrompts(server)
}
