import { Modal } from '@mantine/core'
import { ModalsProvider } from '@mantine/modals'
import { type ReactNode, useEffect } from 'react'
import { dialogsReady } from '../components/confirm.ts'
import { Palette } from './palette.tsx'

interface OverlaysProps {
  paletteOpen: boolean
  onPaletteClose: () => void
}

/** All that floats above the screens, in a chunk that the first paint does not wait for. */
export function Overlays({ paletteOpen, onPaletteClose }: OverlaysProps): ReactNode {
  useEffect(() => dialogsReady.resolve(), [])
  return (
    <ModalsProvider>
      <Modal.Root
        opened={paletteOpen}
        onClose={onPaletteClose}
        size={600}
        yOffset="12vh"
        radius="md"
        transitionProps={{ duration: 0 }}
      >
        <Modal.Overlay backgroundOpacity={0.4} />
        <Modal.Content aria-label="Search">
          <Palette onClose={onPaletteClose} />
        </Modal.Content>
      </Modal.Root>
    </ModalsProvider>
  )
}
