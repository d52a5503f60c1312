#!/usr/bin/env node
import { cacheFolder, onSupportedNode } from './bootstrap.js'

await onSupportedNode(async () => {
  process.getBuiltinModule('node:module').enableCompileCache(cacheFolder('compiled'))
  const entry = new URL('../dist/cli/index.js', import.meta.url)
  if (!process.getBuiltinModule('node:fs').existsSync(entry)) {
    throw new Error('Toolwatch has not been built. Run `npm run build` first.')
  }
  await import(entry.href)
})
