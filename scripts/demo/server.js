// Serves one demo Source over stdio, from a file that is read anew for each request.
import { readFileSync } from 'node:fs'
import { createInterface } from 'node:readline'

/** @returns {{ name: string, down?: string, tools: object[], results: Record<string, object> }} */
function state() {
  const current = JSON.parse(readFileSync(process.argv[2] ?? '', 'utf8'))
  if (current.down === undefined) return current
  console.error(current.down)
  return process.exit(1)
}

/**
 * @param {string} method
 * @param {{ name?: string } | undefined} params
 */
function answer(method, params) {
  const { name, tools, results } = state()
  if (method === 'initialize') {
    const serverInfo = { name, version: '1.0.0' }
    return { result: { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo } }
  }
  if (method === 'tools/list') return { result: { tools } }
  const result = method === 'ping' ? {} : results[params?.name ?? '']
  if (result) return { result }
  return { error: { code: method === 'tools/call' ? -32602 : -32601, message: 'Not found' } }
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line)
  if (id !== undefined)
    console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer(method, params) }))
}
