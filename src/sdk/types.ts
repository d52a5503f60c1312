export interface SchemaIssue {
  readonly message: string
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined
}

export type Validation<Value> =
  | { readonly value: Value; readonly issues?: undefined }
  | { readonly issues: readonly SchemaIssue[] }

/** The part of Standard Schema and Standard JSON Schema (standardschema.dev) that a host uses. */
export interface StandardSchema<Value = unknown> {
  readonly '~standard': {
    readonly validate: (value: unknown) => Validation<Value> | Promise<Validation<Value>>
    readonly types?: { readonly output: Value } | undefined
    readonly jsonSchema?: { readonly input: (options: { target: 'draft-2020-12' }) => object }
  }
}

export interface JsonSchema {
  readonly type: string
  readonly [keyword: string]: unknown
}

export type InputSchema = StandardSchema | JsonSchema

/** What a handler receives: a Standard Schema's output, else the JSON object as it was sent. */
type ArgumentsOf<Schema> = Schema extends StandardSchema
  ? NonNullable<Schema['~standard']['types']>['output']
  : Record<string, unknown>

export interface ToolOptions<Schema extends InputSchema = InputSchema> {
  description?: string
  title?: string
  /** Absent: the Tool takes no arguments. */
  input?: Schema
  /** Hints for clients and for the Effect estimate. They grant nothing. */
  annotations?: {
    readOnlyHint?: boolean
    destructiveHint?: boolean
    idempotentHint?: boolean
    openWorldHint?: boolean
  }
}

export interface ToolContext {
  /** Aborted when the Call is cancelled or times out, or the host stops. */
  signal: AbortSignal
  /** Tells the Agent how far the Call is, and restarts its timeout. */
  progress: (step: { progress: number; total?: number; message?: string }) => void
}

/** A string becomes text, any other value a structured result, and a throw a failed Call. */
export type ToolHandler<Arguments> = (input: Arguments, context: ToolContext) => unknown

export interface ToolHostOptions {
  /** The engine's address, such as `http://127.0.0.1:7337`. */
  url: string
  /** From `toolwatch host add NAME`. */
  token: string
  /** Told of trouble that no promise reports, such as a lost engine. Default: a process warning. */
  onError?: (error: Error) => void
}

export interface ToolHost {
  /** Declares a Tool. On a started host it is published at once. */
  tool<Schema extends InputSchema = JsonSchema>(
    name: string,
    options: ToolOptions<Schema>,
    handler: ToolHandler<ArgumentsOf<Schema>>,
  ): ToolHost
  /** Resolves once the catalog is published. Waits for an engine that is not running yet. */
  start(): Promise<void>
  /** Gives running Calls two seconds to finish, then aborts them. */
  stop(): Promise<void>
}
