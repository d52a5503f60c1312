import { Client, InMemoryTransport } from '@modelcontextprotocol/client'
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/client/validators/ajv'
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js'
import { ToolSchema } from '@modelcontextprotocol/sdk/types.js'
import { Ajv } from 'ajv'
import { Ajv2020 } from 'ajv/dist/2020.js'
import fc from 'fast-check'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import {
  nativeDefinition,
  offeredDefinition,
} from '../../../../../src/main/engine/tenant/compatibility/offered.ts'
import { validateSchema } from '../../../../../src/main/engine/tenant/compatibility/schema/validate.ts'
import { assignModelNames } from '../../../../../src/main/engine/tenant/naming/index.ts'
import { obstacleTo } from '../../../../../src/shared/tool-states.ts'
import { realCatalogs } from '../../../../support/catalogs.ts'
import { DRAFT_07, judge, schemas, under, withInput } from './support.ts'

const sample = (arbitrary, count) => fc.sample(arbitrary, { seed: 11, numRuns: count })
const compatible = (tools) => tools.filter(({ reasons }) => reasons.length === 0)

const offered = (tools, era) =>
  tools.map((tool, at) => ({
    name: `t${at}`,
    ...JSON.parse(offeredDefinition(tool.json, under(tool), era)),
  }))

/** Of a legacy server: a modern client drops a Tool whose x-mcp-header is wrong, though no other. */
const native = (tools, era) =>
  tools.map((tool) =>
    JSON.parse(nativeDefinition(tool.json, under(tool), { clientEra: era, serverEra: 'legacy' })),
  )

/** The names that a real client lists, from a server that answers with exactly these Tools. */
async function listedBy(SdkClient, tools, era) {
  const [near, far] = InMemoryTransport.createLinkedPair()
  const capabilities = { tools: {} }
  const info = { name: 'test', version: '1' }
  const modern = era === 'modern' && { resultType: 'complete', ttlMs: 0, cacheScope: 'private' }
  const answers = {
    initialize: { protocolVersion: '2025-11-25', capabilities, serverInfo: info },
    'server/discover': { supportedVersions: ['2026-07-28'], capabilities },
    'tools/list': { tools },
  }
  Object.assign(far, {
    onmessage: ({ id, method }) =>
      id !== undefined &&
      far.send({ jsonrpc: '2.0', id, result: { ...answers[method], ...modern } }),
  })
  const client = new SdkClient(info, modern ? { versionNegotiation: { mode: 'auto' } } : {})
  await client.connect(near)
  const listed = await client.listTools()
  await client.close()
  return listed.tools.length
}

async function expectClientsToRead(tools, listOf = offered) {
  // Their validator logs each format that it does not know.
  const warn = vi.spyOn(console, 'warn').mockReturnValue()
  onTestFinished(() => warn.mockRestore())
  expect(await listedBy(OldClient, listOf(tools, 'legacy'), 'legacy')).toBe(tools.length)
  expect(await listedBy(Client, listOf(tools, 'legacy'), 'legacy')).toBe(tools.length)
  expect(await listedBy(Client, listOf(tools, 'modern'), 'modern')).toBe(tools.length)
  const validator = new AjvJsonSchemaValidator()
  for (const { outputSchema } of offered(tools, 'modern')) {
    if (outputSchema) validator.getValidator(outputSchema)
  }
}

test.each([
  [DRAFT_07, new Ajv()],
  ['https://json-schema.org/draft/2020-12/schema', new Ajv2020()],
])('checking keyword by keyword agrees with the meta-schema %s', ($schema, ajv) => {
  const all = sample(schemas({ references: false }), 4000)
    .map((schema) => ({ ...schema, $schema }))
    // The one place where we are stricter, on purpose.
    .filter((schema) => $schema === DRAFT_07 || !JSON.stringify(schema).includes('additionalItems'))
  const valid = new Set(all.filter((schema) => ajv.validateSchema(schema)))
  expect(all.filter((schema) => valid.has(schema) === 'message' in validateSchema(schema))).toEqual(
    [],
  )
  expect(Math.min(valid.size, all.length - valid.size)).toBeGreaterThan(400)
})

test('outside its schemas, a definition is invalid exactly when the SDK says so', async () => {
  const keys = (...names) => fc.constantFrom(...names)
  const leaf = fc.constantFrom(null, true, 1, 'light', 'optional', [], ['a'], [1], {})
  const member = fc.dictionary(
    keys('src', 'sizes', 'theme', 'title', 'taskSupport', 'readOnlyHint', 'mimeType'),
    leaf,
    { maxKeys: 2 },
  )
  const fields = fc.dictionary(
    keys('title', 'description', 'icons', 'annotations', 'execution', '_meta', 'other'),
    fc.oneof(leaf, member, fc.tuple(member)),
    { maxKeys: 2 },
  )
  const all = sample(fields, 2000).map((each, at) => ({
    ...withInput({}),
    ...each,
    name: `t${at}`,
  }))
  const tools = await judge(all, { contract: 'strict' })
  expect(
    all.filter((each, at) => ToolSchema.safeParse(each).success === tools[at].reasons.length > 0),
  ).toEqual([])
})

test('whatever a server lists, the 1.x and 2.x clients read all that is offered', async () => {
  const schema = fc
    .tuple(schemas({ references: true }), fc.constantFrom({}, { $schema: DRAFT_07 }))
    .map(([body, dialect]) => ({ ...body, ...dialect }))
  const objectSchema = schema.map((each) => ({ ...each, type: 'object' }))
  const definition = fc.record({
    name: fc.uuid(),
    inputSchema: fc.oneof(objectSchema, fc.constant({ type: 'object' }), fc.jsonValue()),
    outputSchema: fc.oneof(schema, objectSchema, fc.jsonValue({ maxDepth: 1 })),
  })
  const entries = [...sample(definition, 1200), ...sample(fc.jsonValue(), 300)]
  const judged = await judge(entries, { transport: 'stdio' })
  const tools = compatible(judged)
  expect(tools.filter(({ warnings }) => warnings.length === 0).length).toBeGreaterThan(200)
  await expectClientsToRead(tools)

  const asItself = judged.filter((tool) => !obstacleTo(tool, true))
  expect(asItself.length - tools.length).toBeGreaterThan(50)
  await expectClientsToRead(asItself, native)
})

test('a Source endpoint withholds a Tool for its input schema only if a client rejects the list', async () => {
  const inputs = sample(schemas({ references: true }), 1500).map((schema, at) => ({
    name: `t${at}`,
    inputSchema: { type: 'object', ...schema },
  }))
  // A badly declared header is the exception, since it is our own request that could not be made.
  const withheld = (await judge(inputs)).filter((tool) => {
    const obstacle = obstacleTo(tool, true)
    return obstacle && obstacle.code !== 'invalid_header_declaration'
  })
  expect(withheld.length).toBeGreaterThan(20)
  for (const tool of withheld) {
    await expect(listedBy(OldClient, native([tool], 'legacy'), 'legacy')).rejects.toThrow(
      'inputSchema',
    )
  }
})

describe.skipIf(realCatalogs.length === 0)('real catalogs', () => {
  test('all load at once with unique valid names; only gitlab’s Tools are incompatible', async () => {
    const named = []
    for (const { name, tools } of realCatalogs) {
      const usable = compatible(await judge(tools))
      expect([name, usable.length]).toEqual([name, name === 'gitlab' ? 0 : tools.length])
      named.push(
        ...usable.map((tool) => ({
          ...tool,
          kind: 'mcp',
          sourceId: name,
          sourceName: name,
          nativeName: tool.name,
        })),
      )
    }
    const names = assignModelNames(named).map(({ name }) => name)
    expect(new Set(names.filter((name) => /^[a-z][a-z0-9_]{0,47}$/.test(name))).size).toBe(
      named.length,
    )
    await expectClientsToRead(named)
  })

  test('circleci fails strict with the limit named', async () => {
    const { tools } = realCatalogs.find(({ name }) => name === 'circleci')
    await expect(judge(tools, { contract: 'strict' })).rejects.toThrow('the limit is 4,096')
  })
})
