import { run } from '../setup/command.ts'
import { ensureElectron } from '../setup/electron.ts'
import build from './build.ts'

export default async function start(args: string[]): Promise<void> {
  await build([])
  if (process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
    console.error('There is no display, so the dashboard is served to a browser.')
    await run([process.execPath, 'bin/toolwatch.js', 'serve', ...args])
    return
  }
  const { executable, switches, env } = await ensureElectron()
  await run([executable, '.', ...switches, ...args], env)
}
