import build from './build.ts'
import desktop from './desktop.ts'

export default async function bench(args: string[]): Promise<void> {
  await build([])
  await desktop([process.execPath, 'bench/index.ts', ...args])
}
