import type { CallToolResult } from '@modelcontextprotocol/server'

export function said(text: string): CallToolResult {
  return { content: [{ type: 'text', text }] }
}

export function refused(text: string): CallToolResult {
  return { ...said(text), isError: true }
}
