// Fills a new data folder with a month of invented use, for screenshots and benchmarks.
import { Command } from 'commander'
import { wholeNumber } from '../src/cli/values.ts'
import { messageOf } from '../src/shared/errors.ts'
import { fillDemoFolder, LARGE, USUAL } from './demo/fill.ts'
import type { DemoSizes } from './demo/story.ts'

const program = new Command('node scripts/demo-data.ts')
  .argument('<folder>', 'a new or empty folder')
  .option('--large', '100 Sources, 20,000 Tools and a million Calls')
  .option('--sources <count>', 'how many Sources', wholeNumber(9))
  .option('--tools <count>', 'how many Tools, given more than nine Sources', wholeNumber(0))
  .option('--calls <count>', 'how many Calls', wholeNumber(0))
  .parse()

const [folder = ''] = program.args
const { large, ...sizes } = program.opts<Partial<DemoSizes> & { large?: true }>()
await fillDemoFolder(folder, { ...(large ? LARGE : USUAL), ...sizes }).catch((error: unknown) =>
  program.error(messageOf(error)),
)
console.log(`Filled ${folder}. Open it with: TOOLWATCH_HOME=${folder} npm start`)
