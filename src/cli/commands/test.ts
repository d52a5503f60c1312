import type { Command } from '../command.ts'
import { withDirectTarget } from '../target/options.ts'
import type { TestFlags } from '../tests/run.ts'

export function register(program: Command): void {
  const test = program
    .command('test')
    .description('Run test files, with no engine; exits 1 if a test fails, and 2 for a bad file')
    .argument('[file]', 'one or more YAML test files')
    .option('--junit <file>', 'write a JUnit XML report')
    .option('--watch', 'run again whenever a file changes beside the tests or the server')
    .option('--name <words>', 'run only the tests whose name holds this')
    .option('--example', 'run the test file of the example server')
  withDirectTarget(test)
    .usage('<file...> [options] [--url <url> | -- <command> [args...]]')
    .example(
      'test --example',
      'test toolwatch.test.yaml --junit reports/tests.xml',
      'test tests/*.yaml --watch -- node server.js',
    )
    .action(async (first: string | undefined, rest: string[], flags: TestFlags) => {
      const { runTests } = await import('../tests/run.ts')
      await runTests(first === undefined ? [] : [first, ...rest], flags)
    })
}
