import { useHotkeys, useWindowEvent } from '@mantine/hooks'
import { QueryClientProvider } from '@tanstack/react-query'
import { useEffect, useState } from 'react'
import type { ReactNode } from 'react'
import { Redirect, Route, Router, Switch } from 'wouter'
import { heldRoute } from '../../shared/words/held-summary.ts'
import { navigate, ShownRoute, useHashPath, useRouteToShow } from '../services/route.ts'
import { ServicesContext } from '../services/services.ts'
import type { Services } from '../services/services.ts'
import { SCREENS } from './features.ts'
import { codeQuery, Lazy } from './lazy.tsx'
import { Sidebar } from './sidebar.tsx'
import classes from './app.module.css'

/** Long enough for the first screen to have been painted. */
const SETTLE_MS = 500

const hrefOf = (route: string): string => `#${route}`

async function preloadScreens({ queries }: Services): Promise<void> {
  for (const { path, load } of SCREENS) {
    await new Promise((resolve) => setTimeout(resolve, SETTLE_MS / 5))
    await queries.query(codeQuery(path, load)).catch(() => undefined)
  }
  // Its first use waits on the main process, which the Playground's first frame should not.
  localStorage.getItem('')
}

function Routed({ children }: { children: ReactNode }): ReactNode {
  return (
    <ShownRoute value={useRouteToShow()}>
      <Router hook={useHashPath} hrefs={hrefOf}>
        {children}
      </Router>
    </ShownRoute>
  )
}

/** Down, from the sidebar, a search box or nowhere, goes into the screen's first table. */
function enterTable(event: KeyboardEvent): void {
  const { key, target, defaultPrevented } = event
  if (key !== 'ArrowDown' || defaultPrevented || !(target instanceof Element)) return
  const table = document.querySelector<HTMLElement>('main [role=grid]')
  if (!table || !target.matches('body, nav a, main input[type=search]')) return
  event.preventDefault()
  table.focus()
  table.dispatchEvent(new KeyboardEvent('keydown', { key, bubbles: true }))
}

export function App({ services }: { services: Services }): ReactNode {
  const [paletteOpen, setPaletteOpen] = useState(false)
  const [settled, setSettled] = useState(false)
  function showHeld(): void {
    setPaletteOpen(false)
    navigate(heldRoute())
  }
  useHotkeys(
    [
      ['mod+K', () => setPaletteOpen((open) => !open)],
      ['mod+J', showHeld],
    ],
    [],
    true,
  )
  useWindowEvent('keydown', enterTable)
  useEffect(() => {
    const timer = setTimeout(() => {
      setSettled(true)
      void preloadScreens(services)
    }, SETTLE_MS)
    return () => clearTimeout(timer)
  }, [services])

  return (
    <ServicesContext value={services}>
      <QueryClientProvider client={services.queries}>
        <Routed>
          {/* Not on capture: a render at that point resets a checkbox before it hears the click. */}
          <div className={classes.frame} onClick={() => setSettled(true)}>
            <Sidebar onSearch={() => setPaletteOpen(true)} />
            <main className={classes.main}>
              <Switch>
                {SCREENS.map(({ path, load }) => (
                  <Route key={path} path={path}>
                    <Lazy key={path} id={path} load={load} props={{}} />
                  </Route>
                ))}
                <Redirect to="/status" replace />
              </Switch>
            </main>
          </div>
          {(settled || paletteOpen) && (
            <Lazy
              id="overlays"
              load={async () => (await import('./overlays.tsx')).Overlays}
              props={{ paletteOpen, onPaletteClose: () => setPaletteOpen(false) }}
            />
          )}
        </Routed>
      </QueryClientProvider>
    </ServicesContext>
  )
}
