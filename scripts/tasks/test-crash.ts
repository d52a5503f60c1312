import test from './test.ts'

/** The crash test with 200 kills, where `npm test` has a few. */
export default async function testCrash(): Promise<void> {
  process.env.TOOLWATCH_CRASH_ROUNDS ??= '200'
  await test(['test/crash.test.ts'])
}
