import type { Handlers } from '../../shared/contract/index.ts'
import { accessOperations } from './access/operations.ts'
import { agentOperations } from './agents/operations.ts'
import { analyticsOperations } from './analytics/operations.ts'
import { backupOperations } from './backup/operations.ts'
import { callOperations } from './calls/operations.ts'
import { catalogOperations } from './catalog/operations.ts'
import { clientsOperations } from './clients/operations.ts'
import type { Core } from './core.ts'
import { fitOperations } from './fit/operations.ts'
import { historyOperations } from './history/operations.ts'
import { oauthOperations } from './oauth/operations.ts'
import { playgroundOperations } from './playground/operations.ts'
import { reportOperations } from './report/operations.ts'
import { sourceOperations } from './sources/operations.ts'
import { systemOperations } from './status.ts'
import { tasksOperations } from './tasks/operations.ts'
import { timelineOperations } from './timeline/operations.ts'
import { whyOperations } from './why/operations.ts'

/** Every operation but the desktop app's own. */
export function engineHandlers(core: Core): Partial<Handlers> {
  return {
    ...accessOperations(core),
    ...agentOperations(core),
    ...analyticsOperations(core),
    ...backupOperations(core),
    ...callOperations(core),
    ...catalogOperations(core),
    ...clientsOperations(core),
    ...fitOperations(core),
    ...historyOperations(core),
    ...oauthOperations(core),
    ...playgroundOperations(core),
    ...sourceOperations(core),
    ...systemOperations(core),
    ...tasksOperations(core),
    ...timelineOperations(core),
    ...reportOperations(core),
    ...whyOperations(core),
  }
}
