import { joinOperations } from '../main/engine/setup/join/operations.ts'
import { dataFolder } from '../main/server/data-folder.ts'

/** A member may have no data folder, and an invite is better spent by the process that prints the token. */
export function asMember(): ReturnType<typeof joinOperations> {
  const { env } = process
  return joinOperations({ env, home: dataFolder(env), shellEnv: async () => ({}) })
}
