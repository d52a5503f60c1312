import {
  completable,
  type McpServer,
  ResourceNotFoundError,
  ResourceTemplate,
} from '@modelcontextprotocol/server'
import { z } from 'zod'
import { genre, type Shop } from './shop.ts'

const HOURS = '# Opening hours\n\n- Monday to Friday: 9 to 18\n- Saturday: 10 to 16\n'

function startingWith(typed: string, choices: Iterable<string>): string[] {
  return [...choices].filter((choice) => choice.startsWith(typed))
}

/** A resource, a template and a prompt. The last two complete what is typed. */
export function addReading(server: McpServer, shop: Shop): void {
  server.registerResource(
    'hours',
    'bookshop://hours',
    { description: 'When the shop is open.', mimeType: 'text/markdown' },
    ({ href }) => ({ contents: [{ uri: href, mimeType: 'text/markdown', text: HOURS }] }),
  )

  server.registerResource(
    'order',
    new ResourceTemplate('orders://{id}', {
      list: undefined,
      complete: { id: (typed) => startingWith(typed, shop.orders.keys()) },
    }),
    { description: 'One order, by the id that create_order gives.', mimeType: 'application/json' },
    ({ href }, { id }) => {
      const found = shop.orders.get(String(id))
      if (!found) throw new ResourceNotFoundError(href)
      return {
        contents: [{ uri: href, mimeType: 'application/json', text: JSON.stringify(found) }],
      }
    },
  )

  const anyGenre = z.string().describe(`One of ${genre.options.join(', ')}; any when left out`)
  server.registerPrompt(
    'recommend',
    {
      description: 'Ask a model to recommend one of the books in stock.',
      argsSchema: z.object({
        genre: completable(anyGenre, (typed) => startingWith(typed, genre.options)).optional(),
      }),
    },
    (wanted) => {
      const titles = shop.books
        .filter((each) => each.in_stock > 0 && each.genre === (wanted.genre || each.genre))
        .map(({ title }) => `- ${title}`)
      const text = `Recommend one of these books, and say why:\n${titles.join('\n') || '(none in stock)'}`
      return { messages: [{ role: 'user', content: { type: 'text', text } }] }
    },
  )
}
