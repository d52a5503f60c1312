import classes from './app.module.css'

// Makes a double click, or a doubled or held Enter or Space, count as one press. It listens on the
// window before any component does, so no screen needs a guard of its own.

/** The usual double-click time. A longer one that the system sets shows in `event.detail`. */
const REPEAT_MS = 500
/** How far a hand drifts between two clicks that were meant for one spot. */
const DRIFT_PX = 6

const CONTROLS = `button, a[href], summary, input:is([type=checkbox], [type=radio]),
  [role=menuitem], [role=option], [role=switch], [role=tab]`
/** Clicking these again selects text or steps a number. Mark any other with `data-repeats`. */
const REPEATABLE = `input:not([type=checkbox], [type=radio]), textarea, select, [contenteditable=true],
  .mantine-NumberInput-control, [data-repeats]`
const MODIFIER_KEYS = new Set(['Alt', 'Control', 'Meta', 'Shift'])

/** The last press that did something: a click with the area that it claims, or a key. */
interface Press {
  at: number
  area?: DOMRect
  key?: string
}

/** Whether a click on this does something. Rows and charts say so only by their cursor. */
function acts(target: EventTarget | null): target is Element {
  if (!(target instanceof Element) || target.closest(REPEATABLE)) return false
  const clicked = target.closest('label')?.control ?? target
  const isControl = clicked.closest(`${CONTROLS}, .mantine-Modal-overlay`) !== null
  return isControl || getComputedStyle(target).cursor === 'pointer'
}

/** The clicked control, and a margin around the pointer. */
function areaOf(target: Element, { clientX: x, clientY: y }: MouseEvent): DOMRect {
  const box = target.closest(`${CONTROLS}, label`)?.getBoundingClientRect() ?? new DOMRect(x, y)
  const left = Math.min(box.left, x - DRIFT_PX)
  const top = Math.min(box.top, y - DRIFT_PX)
  const right = Math.max(box.right, x + DRIFT_PX)
  const bottom = Math.max(box.bottom, y + DRIFT_PX)
  return new DOMRect(left, top, right - left, bottom - top)
}

function isInside(area: DOMRect, { clientX: x, clientY: y }: MouseEvent): boolean {
  return x >= area.left && x < area.right && y >= area.top && y < area.bottom
}

/** Names a key press that may start an action. Undefined for typing, scrolling and moving about. */
function actionKey(event: KeyboardEvent): string | undefined {
  const { key, target, shiftKey, isComposing } = event
  const isShortcut = event.ctrlKey || event.metaKey
  if (isComposing || !(target instanceof HTMLElement) || target.closest('[data-repeats]'))
    return undefined
  if (key === ' ') return target.closest(`${CONTROLS}, [role=grid]`) ? 'Space' : undefined
  if (key !== 'Enter' || (target.isContentEditable && !isShortcut)) return undefined
  return `${isShortcut ? 'Mod+' : ''}${shiftKey ? 'Shift+' : ''}Enter`
}

/** Does what the ignored click would have done to the text of a row, where the first one left the caret. */
function selectWordIn(clicked: Element | undefined): void {
  const selection = getSelection()
  if (!selection || !clicked?.contains(selection.anchorNode) || clicked.closest(CONTROLS)) return
  selection.modify('move', 'forward', 'word')
  selection.modify('extend', 'backward', 'word')
}

function swallow(event: Event): void {
  event.preventDefault()
  event.stopImmediatePropagation()
}

/** Remembers the last press, and covers its area for as long as a second one would be ignored. */
class LastPress {
  current: Press | undefined
  /** Keeps hover and focus off whatever appears there, and shows automation that it must wait. */
  readonly cover = document.createElement('div')
  #timer: ReturnType<typeof setTimeout> | undefined

  constructor() {
    this.cover.className = classes.pressCover ?? ''
  }

  set(press: Press): void {
    this.current = press
    this.cover.dataset.pressCover = press.area ? 'click' : 'key'
    const { x, y, width, height } = press.area ?? new DOMRect()
    const place = { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` }
    Object.assign(this.cover.style, place)
    if (!this.cover.isConnected) document.body.append(this.cover)
    clearTimeout(this.#timer)
    this.#timer = setTimeout(() => this.cover.remove(), REPEAT_MS)
  }

  forget(): void {
    this.current = undefined
    this.cover.remove()
  }

  /** Judged by when the events happened, so that a busy window does not stretch the gap. */
  wasJustBefore({ timeStamp }: Event): boolean {
    return this.current !== undefined && timeStamp - this.current.at < REPEAT_MS
  }
}

function listen<Type extends keyof WindowEventMap>(
  type: Type,
  listener: (event: WindowEventMap[Type]) => void,
): void {
  addEventListener(type, listener, { capture: true })
}

function guardClicks(last: LastPress): void {
  // A label's click is followed by one on its input, so each press is judged once, as it begins.
  let press: 'new' | 'counted' | 'ignored' = 'counted'
  let clicked: Element | undefined

  listen('pointerdown', (event) => {
    const area = last.current?.area
    const repeats = area && isInside(area, event) && last.wasJustBefore(event)
    press = event.button === 0 && (repeats || event.target === last.cover) ? 'ignored' : 'new'
    if (press === 'new') return
    // Preventing the default here would hide the `mousedown`, whose default moves the focus.
    event.stopImmediatePropagation()
    last.set({ at: event.timeStamp, area })
  })
  listen('mousedown', (event) => {
    const isSecond = event.button === 0 && event.detail > 1
    if (isSecond && (last.current?.area || acts(event.target))) press = 'ignored'
    if (press === 'ignored') swallow(event)
    else last.forget()
    if (press === 'ignored' && event.detail === 2) selectWordIn(clicked)
  })
  for (const type of ['mouseup', 'click', 'dblclick'] as const) {
    // A click that a key or a script made has no count.
    listen(type, (event) => press === 'ignored' && event.detail > 0 && swallow(event))
  }
  listen('click', (event) => {
    if (press !== 'new' || event.detail === 0) return
    press = 'counted'
    clicked = acts(event.target) ? event.target : undefined
    if (clicked) last.set({ at: event.timeStamp, area: areaOf(clicked, event) })
  })
  last.cover.addEventListener('wheel', () => last.forget(), { passive: true })
}

function guardKeys(last: LastPress): void {
  let ignoresRelease = false

  listen('keydown', (event) => {
    if (MODIFIER_KEYS.has(event.key)) return
    const key = actionKey(event)
    const isSame = key !== undefined && key === last.current?.key
    const repeats = isSame && (event.repeat || last.wasJustBefore(event))
    if (!event.repeat) ignoresRelease = repeats
    if (repeats) swallow(event)
    if (key === undefined) last.forget()
    else last.set({ at: event.timeStamp, key })
  })
  // Space presses a button when it is released.
  listen('keyup', (event) => event.key === ' ' && ignoresRelease && swallow(event))
  // An Enter that made a new line was no action, and a press after typing is a new decision.
  listen('input', (event) => event instanceof InputEvent && last.forget())
}

export function guardPresses(): void {
  const last = new LastPress()
  guardClicks(last)
  guardKeys(last)
}
