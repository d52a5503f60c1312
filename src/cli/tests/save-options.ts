import { wrongUsage } from '../argv.ts'
import type { Command } from '../command.ts'

interface SaveFlags {
  test?: string
  name?: string
  task?: string | true
}

/** Adds Save as test to `calls show`. The result does it, and says whether it was asked for. */
export function withSaveAsTest(show: Command): (id: string) => Promise<boolean> {
  show
    .option('--test <file>', 'save it as a test, in a new file or after a file’s tests')
    .option('--task', 'with --test: save its whole Task')
    .option('--name <name>', 'with --test: the test’s name')
  return async (id) => {
    // `calls` has a --task of its own, and so takes this one too.
    const { test, task, name } = show.optsWithGlobals<SaveFlags>()
    if (typeof task === 'string') wrongUsage('Here --task takes no value. Put it after the id.')
    if (test === undefined) {
      return (task ?? name) ? wrongUsage('--task and --name go with --test FILE.') : false
    }
    await (await import('./save.ts')).saveAsTest(id, test, { task, name })
    return true
  }
}
