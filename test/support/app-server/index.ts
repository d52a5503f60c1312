import { join } from 'node:path'

/** The target of a server whose Tool `show` has an App of our own. `ui` is that App's `_meta.ui`. */
export function appServer(ui: object = {}) {
  const args = [join(import.meta.dirname, 'server.ts'), JSON.stringify(ui)]
  return { type: 'stdio', command: process.execPath, args }
}

/** The target of one of the official example Apps, such as `basic-react`. */
export function officialAppServer(name: string) {
  const modules = join(import.meta.dirname, '..', '..', '..', 'node_modules')
  const entry = join(modules, '@modelcontextprotocol', `server-${name}`, 'dist', 'index.js')
  return { type: 'stdio', command: process.execPath, args: [entry, '--stdio'] }
}
