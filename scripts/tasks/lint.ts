import { run } from '../setup/command.ts'
import { compileMetaSchemas } from '../setup/meta-schemas.ts'

const CHECKS = [
  'oxfmt --check',
  'tsc -p tsconfig.node.json',
  'tsc -p tsconfig.web.json',
  'tsc -p tsconfig.scripts.json',
  'oxlint --type-aware',
  'depcruise src',
  'node scripts/folder-cycles.ts',
  'knip',
]

/** Every check runs even after one fails, so that one run shows all there is to fix. */
export default async function lint(): Promise<void> {
  compileMetaSchemas()
  for (const check of CHECKS) {
    console.error(`> ${check}`)
    await run(check.split(' '))
  }
}
