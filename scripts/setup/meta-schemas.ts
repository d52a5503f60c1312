import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { _, Ajv } from 'ajv'
import standaloneCode from 'ajv/dist/standalone/index.js'

const OUTPUT = 'src/main/engine/tenant/compatibility/schema/meta-schemas.js'
const REFS = 'node_modules/ajv/dist/refs'
const VOCABULARIES = 'json-schema-2020-12/meta'

interface MetaSchema {
  $id: string
  properties: Record<string, unknown>
}

/** A subschema only has to be one: the engine's own walk reaches it, and checks its keywords. */
function readShallow(file: string): MetaSchema {
  const text = readFileSync(`${REFS}/${file}`, 'utf8')
  const recursion = /"\$ref": "#"|"\$dynamicRef": "#meta"/g
  return JSON.parse(text.replaceAll(recursion, '"type": ["object", "boolean"]')) as MetaSchema
}

/**
 * Compiles a validator for each keyword of JSON Schema draft-07 and 2020-12, from the dialects'
 * own meta-schemas. Compiled at run time, they would add about 200 ms to every command.
 */
export function compileMetaSchemas(): void {
  const vocabularies = readdirSync(`${REFS}/${VOCABULARIES}`).map((it) => `${VOCABULARIES}/${it}`)
  const dialects = {
    draft07: ['json-schema-draft-07.json'].map(readShallow),
    draft2020: ['json-schema-2020-12/schema.json', ...vocabularies].map(readShallow),
  }
  const ajv = new Ajv({
    meta: false,
    strict: false,
    validateSchema: false,
    validateFormats: false,
    code: { source: true, esm: true },
  })
  // Ajv compares every pair of items, which a long `enum` would make last for minutes.
  ajv.removeKeyword('uniqueItems').addKeyword({
    keyword: 'uniqueItems',
    type: 'array',
    error: { message: 'must have no duplicate items' },
    code: (rule) =>
      rule.fail(_`new Set(${rule.data}.map(canonicalJson)).size < ${rule.data}.length`),
  })

  const addresses: Record<string, string> = {}
  const tables = Object.entries(dialects).map(([dialect, documents]) => {
    const members = documents.flatMap((document) => {
      ajv.addSchema(document)
      return Object.keys(document.properties).map((keyword) => {
        const name = `${dialect}_${keyword}`
        addresses[name] = `${document.$id.replace('#', '')}#/properties/${keyword}`
        return `${keyword}: ${name}`
      })
    })
    return `export const ${dialect} = { ${members.join()} }`
  })
  const header = "import { canonicalJson } from '../../../../../mcp/json.ts'"
  writeFileSync(OUTPUT, [header, standaloneCode(ajv, addresses), ...tables].join('\n'))
}
