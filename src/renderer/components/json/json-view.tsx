import type { ReactNode } from 'react'
import { CodeBlock } from './code-block.tsx'

/** JSON text, indented and coloured with every digit kept. It may be cut short. */
export function JsonView({ json }: { json: string }): ReactNode {
  return <CodeBlock text={json} isJson />
}
