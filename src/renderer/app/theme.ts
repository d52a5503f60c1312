import { createTheme, type MantineColorSchemeManager } from '@mantine/core'

const INSTANT = { transitionProps: { duration: 0 } }

/** Mantine's own reads `localStorage`, for which the first paint would wait on the main process. */
export const followSystem: MantineColorSchemeManager = {
  get: () => 'auto',
  set() {},
  subscribe() {},
  unsubscribe() {},
  clear() {},
}

/** Type, shape and defaults. Colours are in colors.css: use gray, blue, green, yellow, orange, red. */
export const theme = createTheme({
  fontFamily: '-apple-system, BlinkMacSystemFont, "Segoe UI", Inter, system-ui, sans-serif',
  fontFamilyMonospace:
    'ui-monospace, "SF Mono", Menlo, "Cascadia Mono", Consolas, "Liberation Mono", monospace',
  fontSizes: { xs: '0.75rem', sm: '0.8125rem', md: '0.8125rem', lg: '0.9375rem', xl: '1.25rem' },
  lineHeights: { md: '1.5' },
  headings: {
    fontWeight: '600',
    sizes: {
      h1: { fontSize: '0.9375rem' },
      h2: { fontSize: '0.8125rem' },
      h3: { fontSize: '0.8125rem' },
      h4: { fontSize: '0.75rem' },
    },
  },
  spacing: { xs: '0.5rem', sm: '0.75rem', md: '1rem', lg: '1.25rem', xl: '2rem' },
  radius: { sm: '0.375rem', md: '0.5rem' },
  defaultRadius: 'sm',
  respectReducedMotion: true,
  activeClassName: '',
  components: {
    ActionIcon: { defaultProps: { variant: 'subtle', color: 'gray' } },
    Badge: { defaultProps: { variant: 'light', radius: 'sm' } },
    Checkbox: { defaultProps: { size: 'xs', radius: 4 } },
    Menu: { defaultProps: { ...INSTANT, shadow: 'md', withInitialFocusPlaceholder: false } },
    Modal: {
      defaultProps: {
        ...INSTANT,
        radius: 'md',
        padding: 'lg',
        yOffset: '10dvh',
        closeButtonProps: { 'aria-label': 'Close' },
        overlayProps: { backgroundOpacity: 0.4 },
      },
    },
    NumberInput: { defaultProps: { hideControls: true } },
    Radio: { defaultProps: { size: 'xs' } },
    SegmentedControl: { defaultProps: { size: 'xs', withItemsBorders: false } },
    Switch: { defaultProps: { size: 'xs', withThumbIndicator: false } },
    TextInput: { defaultProps: { spellCheck: false, autoComplete: 'off' } },
    Tooltip: {
      defaultProps: { openDelay: 300, events: { hover: true, focus: true, touch: false } },
    },
  },
})
