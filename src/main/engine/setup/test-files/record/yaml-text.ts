import { Document, isNode, isPair, isSeq, type ScalarTag, visit } from 'yaml'
import { canonicalJson, listOf } from '../../../../../mcp/json.ts'
import { ToolwatchError } from '../../../../../shared/errors.ts'
import { valueAt } from '../format/pointer.ts'
import { TEXT_PLACE } from '../format/schema.ts'
import { readYaml } from '../format/yaml-values.ts'

const FLOW_WIDTH = 64

/** Writes a raw JSON value digit for digit, and with no tag. */
const DIGITS: ScalarTag = {
  tag: 'tag:yaml.org,2002:float',
  default: true,
  identify: (value) => JSON.isRawJSON(value),
  resolve: (digits) => digits,
  stringify: ({ value }) => JSON.stringify(value),
}

/** The keys whose values are data. What is short in them goes on one line, as a person writes it. */
const DATA = /^(?:args|env|answers|save|json|result|text)$/

/** The merge key, and lines whose spaces a block or an editor would lose. */
const NEEDS_QUOTES = /^<<$|^\s|[ \t]\n|\n\s+$/

export function yamlOf(value: unknown): string {
  const document = new Document(value, { customTags: [DIGITS], aliasDuplicateObjects: false })
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === 'string' && NEEDS_QUOTES.test(node.value))
        node.type = 'QUOTE_DOUBLE'
    },
    Collection(_, node, path) {
      const isData = path.some((it) => isPair(it) && DATA.test(String(it.key)))
      const json = isData ? JSON.stringify(node) : ''
      node.flow = isData && json.length <= FLOW_WIDTH && !json.includes('\\')
    },
  })
  // In quotes, a text with line breaks stays on one line, and so keeps its spaces when indented.
  return document.toString({ lineWidth: 0, doubleQuotedMinMultiLineLength: Infinity })
}

function indented(text: string, by: string): string {
  return text.replaceAll(/(?<=^|\n)(?=[^\n])/g, by)
}

function testsIn(text: string): string | undefined {
  const { value, problems } = readYaml(text, TEXT_PLACE)
  return problems.length > 0 ? undefined : canonicalJson(valueAt(value, '/tests'))
}

/** The file's text with one more test. No other byte changes, so its comments stay. */
export function withTest(file: string, text: string, test: object): string {
  const { document, value } = readYaml(text, TEXT_PLACE)
  const tests = document.get('tests', true)
  const last = isSeq(tests) ? tests.items.at(-1) : undefined
  let changed = text
  if (isSeq(tests) && tests.flow && isNode(last) && last.range) {
    const [, end] = last.range
    changed = `${text.slice(0, end)}, ${JSON.stringify(test)}${text.slice(end)}`
  } else if (isSeq(tests) && tests.range) {
    const [start, valueEnd] = tests.range
    const indent = ' '.repeat(start - text.lastIndexOf('\n', start) - 1)
    const end = text.indexOf('\n', valueEnd - 1) + 1 || text.length
    const added = `${text[end - 1] === '\n' ? '' : '\n'}\n${indented(yamlOf([test]), indent)}`
    const newline = text.includes('\r\n') ? '\r\n' : '\n'
    changed = text.slice(0, end) + added.replaceAll('\n', newline) + text.slice(end)
  }
  const wanted = canonicalJson([...listOf(valueAt(value, '/tests')), test])
  if (testsIn(changed) === wanted) return changed
  const advice = 'Save to another file, and move the test yourself.'
  throw new ToolwatchError('invalid_input', `A test cannot be added to ${file} safely. ${advice}`)
}
