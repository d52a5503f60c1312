import type { Handlers } from '../../../../shared/contract/index.ts'
import type { testFileContract } from '../../../../shared/contract/test-files.ts'
import type { TestFiles, TestFilesDeps } from './test-files.ts'

/** YAML, the runner and the recorder load at their first use. */
export function testFileOperations(deps: TestFilesDeps): Handlers<typeof testFileContract> {
  let loading: Promise<TestFiles> | undefined
  const files = (): Promise<TestFiles> =>
    (loading ??= import('./test-files.ts').then(({ TestFiles }) => new TestFiles(deps)))
  return {
    'tests.recent': async () => (await files()).recent(),
    'tests.forget': async ({ file }) => (await files()).forget(file),
    'tests.open': async ({ file }) => (await files()).open(file),
    'tests.run': async (input, abandoned) => (await files()).run(input, abandoned),
    'tests.cancel': async ({ run_id }) => (await files()).cancel(run_id),
    'tests.toPlayground': async (input) => (await files()).toPlayground(input),
    'tests.draft': async (input) => (await files()).draft(input),
    'tests.save': async (input) => (await files()).save(input),
  }
}
