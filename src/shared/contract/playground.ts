import { z } from 'zod'
import { displayName, nothing, operation, reference, time } from './operation.ts'
import { source } from './sources.ts'

const oneTool = z.object({ source: reference, native_tool_name: z.string() })

const savedExample = z.object({ name: z.string(), arguments_json: z.string(), saved_at: time })

/** What the Playground remembers about one Tool. */
const toolMemory = z.object({
  /** By name. */
  examples: z.array(savedExample),
  /** The user has confirmed a destructive Call of this Tool, and is not asked again. */
  warned: z.boolean(),
})

export const playgroundContract = {
  /** Connects the bundled example server, or gives the Source that already does. */
  'playground.addExample': operation(nothing, source),
  'playground.recall': operation(oneTool, toolMemory),
  /** Refuses a name that is taken unless `replace` is set, and arguments that hold a secret. */
  'playground.saveArguments': operation(
    oneTool.extend({
      name: displayName,
      arguments_json: z.string(),
      replace: z.boolean().default(false),
    }),
    toolMemory,
  ),
  'playground.removeArguments': operation(oneTool.extend({ name: z.string() }), toolMemory),
  'playground.acceptWarning': operation(oneTool, toolMemory),
}
