// npm runs `prepare` to pack the project and to install it from git, which both need a build.
// It also runs it after installing a checkout's own dependencies, which does not.
import { runTask } from './setup/task.js'

const { npm_command: command = '', npm_config_local_prefix: project } = process.env
const ownInstall = !['pack', 'publish'].includes(command) && project === process.cwd()
if (!ownInstall) await runTask('build', [])
