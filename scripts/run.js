// The entry of every npm script: `node scripts/run.js TASK [ARGS…]` runs scripts/tasks/TASK.ts.
import { runTask } from './setup/task.js'

const [task = '', ...args] = process.argv.slice(2)
await runTask(task, args)
