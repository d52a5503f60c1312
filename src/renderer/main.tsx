import '@mantine/core/styles.layer.css'
import './app/theme.css'
import { MantineProvider } from '@mantine/core'
import { createRoot } from 'react-dom/client'
import { App } from './app/app.tsx'
import { connectBackend } from './app/backend.ts'
import { LinkExpired } from './app/link-expired.tsx'
import { createServices } from './app/services.ts'
import { theme } from './app/theme.ts'

const backend = await connectBackend()

createRoot(document.querySelector('#root') ?? document.body).render(
  <MantineProvider theme={theme} defaultColorScheme="auto">
    {backend ? <App services={createServices(backend)} /> : <LinkExpired />}
  </MantineProvider>,
)
