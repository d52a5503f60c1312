import { shortened } from '../../../shared/text.ts'
import { type Shape, shapeOf } from './shape.ts'

export function keywordText(shape: Shape, keyword: 'description' | 'title'): string | undefined {
  const value = shape.keywords[keyword]
  return typeof value === 'string' && value.trim() !== '' ? value.trim() : undefined
}

/** A value as it is listed among choices: a string bare, unless it could pass for something else. */
export function valueText(value: unknown): string {
  const isPlain = typeof value === 'string' && !/^(?:$|\s|-?\d+$|true$|false$|null$)/.test(value)
  return shortened(isPlain ? value : JSON.stringify(value), 120)
}

/** The property whose one allowed value tells an object apart from the rest of its union. */
export function tagOf(shape: Shape, root: unknown): { name: string; value: unknown } | undefined {
  for (const { name, schema } of shape.kind === 'object' ? shape.properties.slice(0, 20) : []) {
    const property = shapeOf(schema, root)
    if (property.kind === 'choice' && property.values.length === 1)
      return { name, value: property.values[0] }
  }
  return undefined
}

/** A short name for a type: `string`, `object[]`, `string | null`. */
export function typeText(shape: Shape, root: unknown, depth = 0): string {
  switch (shape.kind) {
    case 'choice':
      return shape.values.length === 1 ? shortened(JSON.stringify(shape.values[0]), 24) : 'enum'
    case 'array': {
      const item = depth < 2 ? typeText(shapeOf(shape.items, root), root, depth + 1) : 'any'
      return item.includes(' | ') ? `(${item})[]` : `${item}[]`
    }
    case 'union': {
      const names = shape.variants.slice(0, 8).map((each) => typeText(each, root, depth + 1))
      return [...new Set(names)].join(' | ')
    }
    case 'json':
      return shape.keywords.type === 'array' ? 'tuple' : 'any'
    default:
      return shape.kind
  }
}

/** What to call one variant of a union. */
export function variantText(shape: Shape, root: unknown): string {
  const title = keywordText(shape, 'title')
  if (title !== undefined) return shortened(title, 60)
  const tag = tagOf(shape, root)
  if (tag) return valueText(tag.value)
  if (shape.kind !== 'object' || shape.properties.length === 0) return typeText(shape, root)
  return `{ ${shortened(shape.properties.map(({ name }) => name).join(', '), 40)} }`
}

const CONSTRAINTS = {
  format: 'format ',
  minimum: '≥ ',
  exclusiveMinimum: '> ',
  maximum: '≤ ',
  exclusiveMaximum: '< ',
  minLength: 'length ≥ ',
  maxLength: 'length ≤ ',
  minItems: 'items ≥ ',
  maxItems: 'items ≤ ',
  pattern: 'matches ',
}

/** Schema generators bound every integer by the safe range, which tells a reader nothing. */
export function constraintTexts({ keywords }: Shape): string[] {
  return Object.entries(CONSTRAINTS).flatMap(([keyword, label]) => {
    const value = keywords[keyword]
    if (value === undefined) return []
    const isNoise = typeof value === 'number' && Math.abs(value) === Number.MAX_SAFE_INTEGER
    return isNoise ? [] : label + shortened(valueText(value), 40)
  })
}
