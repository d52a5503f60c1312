#!/usr/bin/env node
import { cacheFolder, onSupportedNode } from './bootstrap.js'

/**
 * Whether the words are `bridge`, or `bridge --source SOURCE` with or without `-- ARGS…`.
 * @param {string[]} words
 * @returns {boolean}
 */
function isPlainBridge([command, option, source, dashes = '--']) {
  if (command !== 'bridge') return false
  return option === undefined || (option === '--source' && Boolean(source) && dashes === '--')
}

await onSupportedNode(async () => {
  process.getBuiltinModule('node:module').enableCompileCache(cacheFolder('compiled'))
  // Clients wait for the bridge on every start, so it has a bundle of its own.
  const part = isPlainBridge(process.argv.slice(2)) ? 'bridge' : 'cli'
  const entry = new URL(`../dist/${part}/index.js`, import.meta.url)
  if (!process.getBuiltinModule('node:fs').existsSync(entry)) {
    throw new Error('Toolwatch has not been built. Run `npm run build` first.')
  }
  await import(entry.href)
})
