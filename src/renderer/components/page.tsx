import { useDocumentTitle } from '@mantine/hooks'
import { IconChevronRight } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import { heldCount } from '../../shared/words/held-summary.ts'
import { useHeldCalls } from '../services/reads.ts'
import classes from './page.module.css'

interface PageProps {
  title: string
  /** The screen above this one. */
  parent?: { title: string; to: string }
  /** Beside the title: badges or a count. */
  meta?: ReactNode
  actions?: ReactNode
  /** A row of search and filters under the header. */
  toolbar?: ReactNode
  children: ReactNode
}

/** A screen. Its children fill a column that does not scroll: a `DataTable`, panes, or a `PageBody`. */
export function Page({ title, parent, meta, actions, toolbar, children }: PageProps): ReactNode {
  // A browser's tab, and a window behind others, have no other sign of held Calls.
  const held = useHeldCalls().data?.calls.length ?? 0
  useDocumentTitle(`${held > 0 ? `${heldCount(held)} – ` : ''}${title} – Toolwatch`)
  return (
    <>
      <header className={classes.header}>
        {parent && (
          <Link to={parent.to} className={classes.parent}>
            {parent.title}
            <IconChevronRight size={14} />
          </Link>
        )}
        <h1 dir="auto">{title}</h1>
        <div className={classes.meta}>{meta}</div>
        <div className={classes.actions}>{actions}</div>
      </header>
      {toolbar && <Toolbar>{toolbar}</Toolbar>}
      <div className={classes.content}>{children}</div>
    </>
  )
}

export function Toolbar({ children }: { children: ReactNode }): ReactNode {
  return <div className={classes.toolbar}>{children}</div>
}

interface PageBodyProps {
  /** Suits forms and prose. */
  narrow?: boolean
  /** Draws a line between sections. */
  divided?: boolean
  children: ReactNode
}

/** Padded content that scrolls. */
export function PageBody({ narrow, divided, children }: PageBodyProps): ReactNode {
  return (
    <div className={classes.scroll}>
      <div className={classes.body} data-narrow={narrow} data-divided={divided}>
        {children}
      </div>
    </div>
  )
}

interface SectionProps {
  title: string
  description?: ReactNode
  actions?: ReactNode
  /** Scrolls to it. */
  revealed?: boolean
  children?: ReactNode
}

function reveal(section: HTMLElement | null): void {
  section?.scrollIntoView()
}

export function Section({
  title,
  description,
  actions,
  revealed,
  children,
}: SectionProps): ReactNode {
  return (
    <section className={classes.section} aria-label={title} ref={revealed ? reveal : undefined}>
      <div className={classes.sectionHead}>
        <div>
          <h2>{title}</h2>
          {description && <p>{description}</p>}
        </div>
        {actions && <div className={classes.actions}>{actions}</div>}
      </div>
      {children}
    </section>
  )
}

/** A `Section` in a box. */
export function Card(props: SectionProps): ReactNode {
  return (
    <div className={classes.card}>
      <Section {...props} />
    </div>
  )
}

/** Labelled values, one to a row. Those that are null or undefined are left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className={classes.facts}>
      {Object.entries(facts)
        .filter(([, value]) => value !== null && value !== undefined)
        .map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  )
}
