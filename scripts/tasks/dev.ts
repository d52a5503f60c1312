import { run } from '../setup/command.ts'
import { ensureElectron } from '../setup/electron.ts'
import build from './build.ts'

export default async function dev(args: string[]): Promise<void> {
  await build(['cli'])
  const { switches, env } = await ensureElectron()
  await run(['electron-vite', 'dev', '--watch', '--', ...switches, ...args], env)
}
