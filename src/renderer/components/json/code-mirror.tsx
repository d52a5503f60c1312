import { defaultKeymap, history, historyKeymap } from '@codemirror/commands'
import { json } from '@codemirror/lang-json'
import {
  bracketMatching,
  HighlightStyle,
  indentOnInput,
  syntaxHighlighting,
} from '@codemirror/language'
import { Annotation } from '@codemirror/state'
import { EditorView, highlightSpecialChars, keymap } from '@codemirror/view'
import { tags } from '@lezer/highlight'
import { type ReactNode, useEffect, useEffectEvent, useLayoutEffect, useRef } from 'react'

export interface EditorProps {
  value: string
  onChange: (value: string) => void
  /** The accessible name. */
  label: string
}

const FROM_PROPS = Annotation.define<true>()

const EXTENSIONS = [
  json(),
  history(),
  indentOnInput(),
  bracketMatching(),
  highlightSpecialChars(),
  EditorView.lineWrapping,
  // Mod-Enter belongs to the screen around the editor.
  keymap.of([...defaultKeymap.filter(({ key }) => key !== 'Mod-Enter'), ...historyKeymap]),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.propertyName, color: 'var(--json-key)' },
      { tag: tags.string, color: 'var(--json-string)' },
      { tag: tags.number, color: 'var(--json-number)' },
      { tag: [tags.bool, tags.null], color: 'var(--json-word)' },
    ]),
  ),
  EditorView.theme({
    '&': { height: '100%' },
    '&.cm-focused': { outline: 'none' },
    '.cm-scroller': { font: 'inherit', overflow: 'auto' },
    '.cm-content': { padding: '8px 4px', caretColor: 'var(--mantine-color-text)' },
  }),
]

export function CodeMirror({ value, onChange, label }: EditorProps): ReactNode {
  const parent = useRef<HTMLDivElement>(null)
  const view = useRef<EditorView>(null)
  const changed = useEffectEvent(onChange)
  const currentValue = useEffectEvent(() => value)

  // Not a layout effect: building an editor would double the frame in which its screen opens.
  useEffect(() => {
    const editor = new EditorView({
      parent: parent.current ?? undefined,
      doc: currentValue(),
      extensions: [
        EXTENSIONS,
        EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
        EditorView.updateListener.of(({ docChanged, transactions, state }) => {
          const typed = !transactions.some((each) => each.annotation(FROM_PROPS))
          if (docChanged && typed) changed(state.doc.toString())
        }),
      ],
    })
    view.current = editor
    return () => editor.destroy()
  }, [label])

  useLayoutEffect(() => {
    const editor = view.current
    if (!editor || editor.state.doc.toString() === value) return
    const changes = { from: 0, to: editor.state.doc.length, insert: value }
    editor.dispatch({ changes, annotations: FROM_PROPS.of(true) })
  }, [value])

  return <div ref={parent} />
}
