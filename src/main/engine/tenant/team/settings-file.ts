import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { parseObject } from '../../../../mcp/json.ts'
import { type TeamSettings, teamSettings } from '../../../../shared/contract/team.ts'
import { replaceOwnerOnlyFile } from '../../base/store/files.ts'

const CLOSED: TeamSettings = { listen: null, advertise: null, tls_cert: null, tls_key: null }

/** A file of its own, so that no restore, import or `apply` can open the port, move it or close it. */
function settingsFile(home: string): string {
  return join(home, 'team.json')
}

/** A damaged file opens nothing. */
export function readTeamSettings(home: string): TeamSettings {
  const file = settingsFile(home)
  if (!existsSync(file)) return CLOSED
  const saved = parseObject(readFileSync(file, 'utf8'))
  return teamSettings.safeParse({ ...CLOSED, ...saved }).data ?? CLOSED
}

export function writeTeamSettings(home: string, settings: TeamSettings): void {
  replaceOwnerOnlyFile(settingsFile(home), `${JSON.stringify(settings, null, 2)}\n`)
}
