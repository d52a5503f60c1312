import {
  AppBridge,
  getViewDisplayModes,
  PostMessageTransport,
} from '@modelcontextprotocol/ext-apps/app-bridge'
import { parseObject } from '../../../mcp/json.ts'
import type { OpenedApp } from '../../../shared/contract/apps.ts'
import { messageOf } from '../../../shared/errors.ts'
import { SECOND } from '../../../shared/time.ts'
import { VERSION } from '../../../shared/version.ts'
import type { Services } from '../../services/services.ts'
import { type AppRun, type AppStore, note } from './app-state.ts'
import { createFrame, hearPages, park } from './frame.ts'
import {
  capabilitiesFor,
  DARK,
  DISPLAY_MODES,
  fixedContext,
  presentContext,
} from './host-context.ts'
import { answerRequests } from './host-requests.ts'
import { relayRequests } from './server-requests.ts'

const START_MS = 5 * SECOND
const TEARDOWN_MS = 3 * SECOND

interface Stage {
  services: Services
  store: AppStore
  run: AppRun
  /** The element that holds the frame. */
  place: HTMLElement
}

export interface Host {
  listsChanged: () => void
  /** As when the App asks to be closed. */
  close: () => void
  /** Call it while `place` is still in the page, so that the App can be told first. */
  stop: () => void
}

/** Each page that the frame loads has to initialise, which it may do before or after `load`. */
function whenSilent(
  frame: HTMLIFrameElement,
  bridge: AppBridge,
  signal: AbortSignal,
  tell: () => void,
): void {
  let pages = 0
  let initialised = 0
  let patience = 0
  function wait(): void {
    clearTimeout(patience)
    patience = window.setTimeout(() => {
      if (!signal.aborted && initialised < Math.max(pages, 1)) tell()
    }, START_MS)
  }
  bridge.addEventListener('initialized', () => initialised++)
  hearPages(frame, signal, () => {
    pages++
    wait()
  })
  wait()
}

/** Reads a Tool's App, and runs it in `place` until it is stopped. */
export function hostApp(stage: Stage): Host {
  const { services, store, run, place } = stage
  const stopped = new AbortController()
  const { signal } = stopped
  let running: AppBridge | undefined

  function end(phase: 'left' | 'closed', cause = ''): void {
    stopped.abort()
    store.setState({ phase, cause, mode: 'inline' })
  }

  function report(error: unknown): void {
    note(store, { kind: 'Log', text: 'protocol', problem: messageOf(error) })
  }

  function release({ app }: OpenedApp): void {
    services.invoke('apps.close', { app }).catch(() => {})
  }

  async function begin(bridge: AppBridge, opened: OpenedApp): Promise<void> {
    if (signal.aborted) return
    running = bridge
    const ui = { availableDisplayModes: opened.display_modes }
    const declared = getViewDisplayModes(ui, bridge.getAppCapabilities()) ?? DISPLAY_MODES
    const modes = DISPLAY_MODES.filter((mode) => mode === 'inline' || declared.includes(mode))
    store.setState({ phase: 'running', modes })
    await bridge.sendToolInput({ arguments: parseObject(run.argumentsJson) ?? {} })
    await bridge.sendToolResult(JSON.parse(run.resultJson))
  }

  async function show(opened: OpenedApp): Promise<void> {
    const frame = place.appendChild(createFrame(opened, services.desktop))
    const view = frame.contentWindow
    if (!view) throw new Error('The App’s frame could not be made.')
    const hostInfo = { name: 'Toolwatch', version: VERSION }
    const bridge = new AppBridge(null, hostInfo, capabilitiesFor(opened), {
      hostContext: context(),
    })
    relayRequests(bridge, services, store, { app: opened.app, source: run.sourceId })
    answerRequests(bridge, services, store)
    bridge.addEventListener(
      'initialized',
      () => void begin(bridge, opened).then(update).catch(report),
    )
    bridge.addEventListener('requestteardown', () => end('closed'))
    // oxlint-disable-next-line unicorn/prefer-add-event-listener -- The bridge has no such event.
    bridge.onerror = report

    whenSilent(frame, bridge, signal, () => store.setState({ phase: 'silent', mode: 'inline' }))
    const removed = new AbortController()
    hearPages(frame, removed.signal, (news) => {
      // A blocked page is told of twice, in either order, and only once with its address.
      const { phase, cause } = store.getState()
      if (news.page === 'left' && (!signal.aborted || (phase === 'left' && !cause)))
        end('left', news.url)
    })
    async function tearDown(): Promise<void> {
      store.getState().link?.answer(false)
      park(frame)
      await running?.teardownResource({}, { timeout: TEARDOWN_MS }).catch(() => {})
      frame.remove()
      removed.abort()
      release(opened)
      await bridge.close()
    }
    signal.addEventListener('abort', () => void tearDown())
    await bridge.connect(new PostMessageTransport(view, view))
  }

  const fixed = fixedContext(run.definitionJson, services.desktop)
  const context = (): typeof fixed => ({
    ...fixed,
    ...presentContext(place, store.getState().mode),
  })
  const update = (): void => running?.setHostContext(context())
  const resizing = new ResizeObserver(update)
  resizing.observe(place)
  DARK.addEventListener('change', update, { signal })
  signal.addEventListener('abort', () => resizing.disconnect())

  services
    .invoke('apps.open', { source: run.sourceId, uri: run.uri, agent: run.agent })
    .then((opened) => {
      if (signal.aborted) return release(opened)
      store.setState({ phase: 'starting', opened })
      for (const { declared, why } of opened.refused)
        note(store, { kind: 'Policy', text: declared, problem: why })
      return show(opened)
    })
    .catch((error: unknown) => store.setState({ phase: 'unreadable', cause: messageOf(error) }))

  return {
    stop: () => stopped.abort(),
    close: () => end('closed'),
    listsChanged() {
      if (signal.aborted) return
      Promise.all([running?.sendToolListChanged(), running?.sendResourceListChanged()]).catch(
        report,
      )
    },
  }
}
