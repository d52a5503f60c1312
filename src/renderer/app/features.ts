import type { Feature, PaletteAction, Panel, Screen, SlotProps } from './feature.ts'

const FEATURES = Object.values(
  import.meta.glob<Feature>('../features/*/feature.{ts,tsx}', { eager: true, import: 'feature' }),
)

const DEFAULT_ORDER = 50

export const SCREENS: readonly Screen[] = FEATURES.flatMap((feature) => feature.screens ?? [])

export const ACTIONS: readonly PaletteAction[] = FEATURES.flatMap(
  (feature) => feature.actions ?? [],
)

export function panelsOf<Name extends keyof SlotProps>(slot: Name): Panel<SlotProps[Name]>[] {
  return FEATURES.flatMap(
    (feature): Panel<SlotProps[Name]>[] => feature.panels?.[slot] ?? [],
  ).toSorted((a, b) => (a.order ?? DEFAULT_ORDER) - (b.order ?? DEFAULT_ORDER))
}
