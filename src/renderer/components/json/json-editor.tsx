import { lazy, type ReactNode, Suspense } from 'react'
import type { EditorProps } from './code-mirror.tsx'
import classes from './json.module.css'

const CodeMirror = lazy(async () => ({
  default: (await import('./code-mirror.tsx')).CodeMirror,
}))

/** Edits JSON as text, valid or not. It fills the height that `className` gives it. */
export function JsonEditor({
  className = '',
  ...editor
}: EditorProps & { className?: string }): ReactNode {
  return (
    <div className={`${classes.frame} ${classes.colours} ${classes.editor} ${className}`}>
      <Suspense>
        <CodeMirror {...editor} />
      </Suspense>
    </div>
  )
}
