import { z } from 'zod'
import { APP_DISPLAY_MODES } from '../app-frame.ts'
import { callContract } from './calls.ts'
import { nothing, operation, reference } from './operation.ts'
import { playgroundSessionContract } from './playground-session.ts'

const oneApp = z.object({ app: z.string() })

/** The declared origins that were accepted, under the names of the Apps specification. */
const appDomains = z.object({
  connectDomains: z.array(z.string()),
  resourceDomains: z.array(z.string()),
  frameDomains: z.array(z.string()),
  baseUriDomains: z.array(z.string()),
})
export type AppDomains = z.output<typeof appDomains>

const openedApp = oneApp.extend({
  domains: appDomains,
  /** The directives of its content security policy. */
  policy: z.array(z.string()),
  /** What it declared and does not get. */
  refused: z.array(z.object({ declared: z.string(), why: z.string() })),
  clipboard_write: z.boolean(),
  prefers_border: z.boolean(),
  /** Absent if the resource leaves them to the App's handshake. */
  display_modes: z.array(z.enum(APP_DISPLAY_MODES)).optional(),
})
export type OpenedApp = z.output<typeof openedApp>

const appPage = z.object({
  html: z.string(),
  headers: z.record(z.string(), z.string()),
  domains: appDomains,
  /** Whether a declared name may stand for a private address. */
  allow_private_network: z.boolean(),
})
export type AppPage = z.output<typeof appPage>

/** An App is known by a random id, which is also its host name. The id fixes its Source. */
export const appContract = {
  /** Reads a Tool's App from the Playground's session. Its Calls borrow `agent`'s admission. */
  'apps.open': operation(
    z.object({ source: reference, uri: z.string(), agent: reference.optional() }),
    openedApp,
  ),
  /** For whoever serves the App's origin. Only `embedders` may frame it. */
  'apps.page': operation(
    oneApp.extend({ path: z.string(), embedders: z.array(z.string()) }),
    appPage,
  ),
  /** As `calls.run`, for a Tool that its server lists as visible to Apps. */
  'apps.call': operation(
    oneApp.extend({ tool: z.string(), arguments_json: z.string(), run_id: z.string() }),
    callContract['calls.run'].output,
  ),
  'apps.read': operation(
    oneApp.extend({ uri: z.string(), run_id: z.string() }),
    playgroundSessionContract['playground.read'].output,
  ),
  /** Calls under way go on. */
  'apps.close': operation(oneApp, nothing),
}
