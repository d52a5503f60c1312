import { run } from '../setup/command.ts'
import { ensureElectron, SANDBOX_ARGS } from '../setup/electron.ts'
import build from './build.ts'

export default async function dev(args: string[]): Promise<void> {
  await build(['cli'])
  const { env } = await ensureElectron()
  await run(['electron-vite', 'dev', '--watch', '--', ...SANDBOX_ARGS, ...args], env)
}
