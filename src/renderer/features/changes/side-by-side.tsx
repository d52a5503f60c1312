import { MergeView } from '@codemirror/merge'
import { EditorState, type EditorStateConfig } from '@codemirror/state'
import { Decoration, EditorView, MatchDecorator, ViewPlugin } from '@codemirror/view'
import { useLayoutEffect, useRef, type ReactNode } from 'react'
import { REVEALED } from '../../../shared/invisible.ts'
import classes from './side-by-side.module.css'

const SETTLE_MS = 100

const invisible = new MatchDecorator({
  regexp: new RegExp(REVEALED),
  decoration: Decoration.mark({ tagName: 'mark', attributes: { title: 'An invisible character' } }),
})

const markInvisible = ViewPlugin.define(
  (view) => ({
    marks: invisible.createDeco(view),
    update(update) {
      this.marks = invisible.updateDeco(update, this.marks)
    },
  }),
  { decorations: ({ marks }) => marks },
)

function side(doc: string | null, label: string): EditorStateConfig {
  return {
    doc: doc ?? '',
    extensions: [
      EditorState.readOnly.of(true),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
      markInvisible,
    ],
  }
}

interface Props {
  /** Null where the Tool does not exist. */
  before: string | null
  after: string | null
  titles: [before: string, after: string]
}

export function SideBySide({ before, after, titles: [left, right] }: Props): ReactNode {
  const parent = useRef<HTMLDivElement>(null)
  const both = before !== null && after !== null

  useLayoutEffect(() => {
    const element = parent.current ?? undefined
    const view =
      before !== null && after !== null
        ? new MergeView({
            parent: element,
            a: side(before, left),
            b: side(after, right),
            collapseUnchanged: { margin: 3, minSize: 8 },
            diffConfig: { scanLimit: 5000, timeout: 200 },
          })
        : new EditorView({ parent: element, ...side(before ?? after, before ? left : right) })
    // After lines have wrapped anew, the merge view may align the sides by the old heights of one.
    let realigning: number | undefined
    const resizes = new ResizeObserver(() => {
      clearTimeout(realigning)
      if (view instanceof MergeView)
        realigning = window.setTimeout(() => view.reconfigure({}), SETTLE_MS)
    })
    if (element) resizes.observe(element)
    return () => {
      clearTimeout(realigning)
      resizes.disconnect()
      view.destroy()
    }
  }, [before, after, left, right])

  return (
    <div className={classes.frame}>
      <div className={classes.titles}>
        {before !== null && <span>{both ? `− ${left}` : left}</span>}
        {after !== null && <span>{both ? `+ ${right}` : right}</span>}
      </div>
      <div ref={parent} />
    </div>
  )
}
