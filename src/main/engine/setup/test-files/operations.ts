import type { Handlers } from '../../../../shared/contract/index.ts'
import type { testFileContract } from '../../../../shared/contract/test-files.ts'

export function testFileOperations(_deps: object): Partial<Handlers<typeof testFileContract>> {
  return {}
}
