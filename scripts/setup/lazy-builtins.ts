import { isBuiltin } from 'node:module'
import type { Plugin } from 'vite'

const PREFIX = '\0builtin:'

/**
 * An `import` of one of Node's own modules reads every lazy property of it: node:http alone then
 * loads a WebSocket client and HTTP/2. This hands the bundle the plain module instead.
 */
export function lazyBuiltins(): Plugin {
  return {
    name: 'lazy-builtins',
    enforce: 'pre',
    resolveId(id) {
      // The bundler's own helpers import node:module, and they are what wraps the others.
      if (!isBuiltin(id) || id === 'node:module') return undefined
      return PREFIX + id.replace('node:', '')
    },
    load(id) {
      if (!id.startsWith(PREFIX)) return undefined
      return `module.exports = process.getBuiltinModule('node:${id.slice(PREFIX.length)}')`
    },
  }
}
