import '@mantine/core/styles.layer.css'
import './app/theme.css'
import { MantineProvider } from '@mantine/core'
import { createRoot } from 'react-dom/client'
import { App } from './app/app.tsx'
import { LinkExpired } from './app/link-expired.tsx'
import { guardPresses } from './app/press-guard.ts'
import { followSystem, theme } from './app/theme.ts'
import { connectBackend } from './services/backend.ts'
import { followOutsideLinks } from './services/open-link.ts'
import { readAhead } from './services/reads.ts'
import { createServices } from './services/services.ts'

guardPresses()
const backend = await connectBackend()
const services = backend && createServices(backend)
if (services) readAhead(services)
if (services?.desktop) followOutsideLinks(services)

createRoot(document.querySelector('#root') ?? document.body).render(
  <MantineProvider theme={theme} defaultColorScheme="auto" colorSchemeManager={followSystem}>
    {services ? <App services={services} /> : <LinkExpired />}
  </MantineProvider>,
)
