// `node scripts/desktop.js COMMAND…` runs a command with Electron, a display and a throwaway keychain.
import { runTask } from './setup/task.js'

await runTask('desktop', process.argv.slice(2))
