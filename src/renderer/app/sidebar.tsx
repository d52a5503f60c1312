import { IconHandStop, IconSearch } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { Link, useLocation } from 'wouter'
import { heldCount, heldRoute } from '../../shared/words/held-summary.ts'
import { shortcutLabel } from '../components/format.ts'
import { useAttention, useHeldCalls, useStatus } from '../services/reads.ts'
import { DESTINATIONS } from './destinations.ts'
import logo from './logo.svg'
import { ToastArea } from './toast-area.tsx'
import classes from './app.module.css'

export function Sidebar({ onSearch }: { onSearch: () => void }): ReactNode {
  const [current] = useLocation()
  return (
    <nav className={classes.sidebar} aria-label="Screens">
      <div className={classes.brand}>
        <img src={logo} alt="" width={20} height={20} />
        Toolwatch
      </div>
      <button type="button" className={classes.search} onClick={onSearch}>
        <IconSearch size={15} />
        Search
        <kbd>{shortcutLabel('K')}</kbd>
      </button>
      {DESTINATIONS.map(({ path, label, icon: Icon, holds }) => (
        <Link
          key={path}
          to={path}
          className={classes.link}
          aria-current={current.startsWith(path) || holds?.test(current) ? 'page' : undefined}
        >
          <Icon size={16} />
          {label}
          {path === '/status' && <AttentionCount />}
        </Link>
      ))}
      <HeldSign />
      <ToastArea />
      <Gateway />
    </nav>
  )
}

function AttentionCount(): ReactNode {
  const count = useAttention().count
  if (count === 0) return null
  return (
    <span className={classes.count} title="Needs attention">
      {count}
    </span>
  )
}

/** Below the screens, so that its coming and going moves none of them. */
function HeldSign(): ReactNode {
  const count = useHeldCalls().data?.calls.length ?? 0
  return (
    <div aria-live="polite">
      {count > 0 && (
        <Link to={heldRoute()} className={classes.held} aria-keyshortcuts="Control+J Meta+J">
          <IconHandStop size={16} />
          {heldCount(count)}
          <kbd aria-hidden>{shortcutLabel('J')}</kbd>
        </Link>
      )}
    </div>
  )
}

function Gateway(): ReactNode {
  const { data, isError, isPending } = useStatus()
  if (isPending) return null
  const url = isError ? null : data.url
  return (
    <div className={classes.gateway} data-up={url !== null}>
      <div>
        {isError ? 'Engine unavailable' : url ? 'Gateway listening' : 'Gateway not listening'}
      </div>
      {url && <code>{new URL(url).host}</code>}
    </div>
  )
}
