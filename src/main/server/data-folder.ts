import { resolve } from 'node:path'
import envPaths from 'env-paths'

/** `TOOLWATCH_HOME`, else the place where this OS keeps an application's data. */
export function dataFolder(env: NodeJS.ProcessEnv): string {
  return env.TOOLWATCH_HOME
    ? resolve(env.TOOLWATCH_HOME)
    : envPaths('toolwatch', { suffix: '' }).data
}
