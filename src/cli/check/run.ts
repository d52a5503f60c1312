import { mkdir, writeFile } from 'node:fs/promises'
import { dirname } from 'node:path'
import { diffCatalogs } from '../../main/engine/insight/changes/diff/index.ts'
import { checkOnce } from '../../main/engine/live/checks/check-once.ts'
import { fileError } from '../../main/engine/setup/text-files.ts'
import { defaultContract } from '../../main/engine/tenant/sources/source.ts'
import type { Check } from '../../shared/contract/checks.ts'
import type { CatalogDiff } from '../../shared/contract/history.ts'
import { counted } from '../../shared/text.ts'
import { wrongUsage } from '../argv.ts'
import { markUnsuccessful, note, output } from '../output.ts'
import { withProgress } from '../progress.ts'
import type { TargetFlags } from '../target/options.ts'
import { readTarget } from '../target/read.ts'
import { line, lines, paint, type Text } from '../text.ts'
import { diffSummary, toolChangeText } from '../views/changes.ts'
import { checkView, heldBackNote } from '../views/sources.ts'
import { baselineText, comparedTool, readBaseline } from './baseline.ts'
import { offencesIn, type Condition, type Offence } from './gate.ts'
import { junitXml } from './junit.ts'

export interface CheckFlags extends TargetFlags {
  save?: string
  baseline?: string
  failOn?: Condition[]
  junit?: string
}

async function write(file: string, text: string): Promise<void> {
  try {
    await mkdir(dirname(file), { recursive: true })
    await writeFile(file, text)
  } catch (error) {
    throw fileError(file, 'cannot be written', error)
  }
}

function checkText(check: Check, diff: CatalogDiff | undefined, matched: Offence[]): Text {
  const warnings = check.tools.flatMap(({ native_tool_name: name, warnings: found }) =>
    found.map(({ message }) => line(paint('warn', 'Warning: '), `${name}: ${message}`)),
  )
  const verdicts = [...Map.groupBy(matched, ({ condition }) => condition)].map(
    ([condition, tools]) =>
      paint('bad', `--fail-on ${condition} matched ${counted(tools.length, 'Tool')}.`),
  )
  return lines(
    checkView(check),
    ...warnings,
    diff &&
      lines(
        '',
        line('Against the baseline: ', diffSummary(diff)),
        ...diff.tools.map(toolChangeText),
      ),
    verdicts.length > 0 && lines('', ...verdicts),
  )
}

export async function runCheck(words: string[], flags: CheckFlags): Promise<void> {
  const { failOn = [] } = flags
  const comparing = failOn.find((condition) => condition !== 'incompatible')
  if (comparing && flags.baseline === undefined) {
    wrongUsage(`--fail-on ${comparing} needs --baseline FILE, which --save FILE makes.`)
  }
  const { target, contract } = await readTarget(flags, words)
  const baseline = flags.baseline === undefined ? undefined : await readBaseline(flags.baseline)

  const { check, judged } = await withProgress('Checking', () => checkOnce(target, contract))
  const diff =
    baseline && check.ok ? await diffCatalogs(baseline, judged.map(comparedTool)) : undefined
  const offences = offencesIn(check, diff)
  const matched = offences.filter(({ condition }) => failOn.includes(condition))

  if (flags.junit !== undefined) await write(flags.junit, junitXml(check, offences, failOn))
  if (flags.save !== undefined) {
    if (check.ok) await write(flags.save, baselineText(judged))
    else note(`The Check failed, so ${flags.save} was not written.`)
  }
  const failed_on =
    failOn.length > 0 ? [...new Set(matched.map((each) => each.condition))] : undefined
  const isStrict = (contract ?? defaultContract(target)) === 'strict'
  output({ ...check, diff, failed_on }, () =>
    lines(checkText(check, diff, matched), isStrict && heldBackNote(check, check.tools)),
  )
  if (!check.ok || matched.length > 0) markUnsuccessful()
}
