import { z } from 'zod'
import { catalogSource } from '../../../shared/contract/sources.ts'
import { catalogTool } from '../../../shared/contract/tools.ts'
import { VERSION } from '../../../shared/version.ts'
import { PROBLEM_TYPE, problemBody } from './problem.ts'
import { ROUTES, type RouteName } from './schemas.ts'

const PROBLEMS = {
  400: 'The cursor is malformed, or belongs to another list, order or set of filters.',
  401: 'The token or its DPoP proof is missing or not valid.',
  403: 'The token lacks the permission, or belongs to another Tenant.',
  422: 'A path or query value is not valid.',
}

const SECURITY_SCHEMES = {
  token: { type: 'http', scheme: 'DPoP', description: 'From `toolwatch api-token` or Settings.' },
  proof: { type: 'apiKey', in: 'header', name: 'DPoP', description: 'A proof as in RFC 9449.' },
}

function pointerTo(name: string): string {
  return `#/components/schemas/${name}`
}

function response(description: string, type: string, schemaName: string): object {
  return { description, content: { [type]: { schema: { $ref: pointerTo(schemaName) } } } }
}

function parametersOf(where: 'path' | 'query', { shape }: z.ZodObject): object[] {
  return Object.entries<z.ZodType>(shape).map(([name, field]) => {
    const { $schema, description, ...schema } = z.toJSONSchema(field)
    return { name, in: where, description, required: !field.safeParse(undefined).success, schema }
  })
}

function operationOf(name: string, route: (typeof ROUTES)[RouteName]): object {
  const problems =
    'agent_id' in route.parameters.shape
      ? { ...PROBLEMS, 404: 'There is no such Agent.' }
      : PROBLEMS
  const refusals = Object.entries(problems).map(([status, when]) => [
    status,
    response(when, PROBLEM_TYPE, 'Problem'),
  ])
  return {
    operationId: name,
    summary: route.summary,
    description: `Needs the permission ${route.permission}.`,
    parameters: [...parametersOf('path', route.parameters), ...parametersOf('query', route.query)],
    responses: {
      200: response('One page.', 'application/json', `${name}Page`),
      ...Object.fromEntries(refusals),
    },
  }
}

function namedSchemas(): object {
  const registry = z.registry<{ id: string }>()
  registry
    .add(catalogSource, { id: 'Source' })
    .add(catalogTool, { id: 'Tool' })
    .add(problemBody, { id: 'Problem' })
  for (const [name, route] of Object.entries(ROUTES))
    registry.add(route.response, { id: `${name}Page` })
  const { schemas } = z.toJSONSchema(registry, { uri: pointerTo })
  return Object.fromEntries(
    Object.entries(schemas).map(([name, { $id, $schema, ...schema }]) => [name, schema]),
  )
}

function describeApi(): object {
  const paths = Object.entries(ROUTES).map(([name, route]) => [
    route.path,
    { get: operationOf(name, route) },
  ])
  return {
    openapi: '3.1.0',
    info: { title: 'Toolwatch catalog API', version: VERSION },
    security: [{ token: [], proof: [] }],
    paths: Object.fromEntries(paths),
    components: { schemas: namedSchemas(), securitySchemes: SECURITY_SCHEMES },
  }
}

let described: object | undefined

/** Anybody may ask for it, so it is built once. */
export function openApiDocument(url: string): object {
  return { ...(described ??= describeApi()), servers: [{ url }] }
}
