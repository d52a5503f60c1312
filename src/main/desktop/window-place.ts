import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { app, type BrowserWindow, type Rectangle, screen } from 'electron'

interface Place extends Partial<Rectangle> {
  maximized?: boolean
}

/** How much of the window's top must be on a display for the user to take hold of it. */
const GRIP = 64

function placeFile(): string {
  return join(app.getPath('userData'), 'place.json')
}

function canBeReached({ x, y, width }: Rectangle, area: Rectangle): boolean {
  const across = x + width >= area.x + GRIP && x <= area.x + area.width - GRIP
  return across && y >= area.y - GRIP && y <= area.y + area.height - GRIP
}

/** Where the window was, unless that display has gone. */
export function rememberedPlace(): Place {
  try {
    const { x, y, width, height, maximized } = JSON.parse(readFileSync(placeFile(), 'utf8'))
    const bounds = { x, y, width, height }
    const usable =
      Object.values(bounds).every(Number.isInteger) &&
      screen.getAllDisplays().some(({ workArea }) => canBeReached(bounds, workArea))
    if (usable) return { ...bounds, maximized: maximized === true }
  } catch {
    // The first launch, or a damaged file: the default place serves both.
  }
  const { width, height } = screen.getPrimaryDisplay().workAreaSize
  return { width: Math.min(1280, width), height: Math.min(820, height) }
}

export function rememberPlace(window: BrowserWindow): void {
  const place: Place = { ...window.getNormalBounds(), maximized: window.isMaximized() }
  try {
    writeFileSync(placeFile(), JSON.stringify(place), { mode: 0o600 })
  } catch (error) {
    // A full disk must not keep the window from closing.
    console.error(error)
  }
}
