import type {
  McpUiHostCapabilities,
  McpUiHostContext,
  McpUiStyles,
} from '@modelcontextprotocol/ext-apps/app-bridge'
import { APP_DISPLAY_MODES } from '../../../shared/app-frame.ts'
import type { OpenedApp } from '../../../shared/contract/apps.ts'
import { VERSION } from '../../../shared/version.ts'
import type { DisplayMode } from './app-state.ts'

export const DISPLAY_MODES: DisplayMode[] = [...APP_DISPLAY_MODES]
export const INLINE_MAX_HEIGHT = 640
export const DARK = matchMedia('(prefers-color-scheme: dark)')

const TONES = { info: 'blue', danger: 'red', success: 'green', warning: 'yellow' }

/** The specification's variables, and those of ours that they take their values from. */
const VARIABLES = {
  '--color-background-primary': '--surface',
  '--color-background-secondary': '--surface-sunken',
  '--color-background-tertiary': '--surface-hover',
  '--color-background-inverse': '--mantine-color-text',
  '--color-text-primary': '--mantine-color-text',
  '--color-text-secondary': '--mantine-color-dimmed',
  '--color-text-tertiary': '--mantine-color-placeholder',
  '--color-text-inverse': '--surface',
  '--color-border-primary': '--mantine-color-default-border',
  '--color-border-secondary': '--border',
  '--color-ring-primary': '--mantine-color-blue-filled',
  '--font-sans': '--mantine-font-family',
  '--font-mono': '--mantine-font-family-monospace',
  ...Object.fromEntries(
    Object.entries(TONES).flatMap(([tone, colour]) => [
      [`--color-background-${tone}`, `--mantine-color-${colour}-light`],
      [`--color-text-${tone}`, `--mantine-color-${colour}-text`],
      [`--color-border-${tone}`, `--mantine-color-${colour}-text`],
    ]),
  ),
}

export function capabilitiesFor(opened: OpenedApp): McpUiHostCapabilities {
  const content = { text: {}, image: {}, audio: {}, resource: {}, resourceLink: {} }
  return {
    openLinks: {},
    logging: {},
    serverTools: { listChanged: true },
    serverResources: { listChanged: true },
    message: content,
    updateModelContext: { ...content, structuredContent: {} },
    sandbox: {
      csp: opened.domains,
      permissions: opened.clipboard_write ? { clipboardWrite: {} } : {},
    },
  }
}

/** What stays the same while an App is shown. Each colour has its value for both themes. */
export function fixedContext(definitionJson: string, desktop: boolean): McpUiHostContext {
  const ours = getComputedStyle(document.documentElement)
  const variables = Object.entries(VARIABLES).map(([name, our]) => [
    name,
    ours.getPropertyValue(our),
  ])
  return {
    toolInfo: { tool: JSON.parse(definitionJson) },
    styles: { variables: Object.fromEntries(variables) as McpUiStyles },
    availableDisplayModes: DISPLAY_MODES,
    locale: navigator.language,
    timeZone: new Intl.DateTimeFormat().resolvedOptions().timeZone,
    userAgent: `Toolwatch/${VERSION}`,
    platform: desktop ? 'desktop' : 'web',
  }
}

export function presentContext(place: HTMLElement, displayMode: DisplayMode): McpUiHostContext {
  const { clientWidth: width, clientHeight: height } = place
  return {
    theme: DARK.matches ? 'dark' : 'light',
    displayMode,
    containerDimensions:
      displayMode === 'inline' ? { width, maxHeight: INLINE_MAX_HEIGHT } : { width, height },
  }
}
