import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { objectOf } from '../../../../mcp/json.ts'
import { type TeamSettings, teamSettings } from '../../../../shared/contract/team.ts'
import { replaceOwnerOnlyFile } from '../../base/store/files.ts'

const CLOSED: TeamSettings = { listen: null, advertise: null, tls_cert: null, tls_key: null }

/** A file of its own, so that no restore, import or `apply` can open the port, move it or close it. */
function settingsFile(home: string): string {
  return join(home, 'team.json')
}

/** A file that cannot be read opens nothing, and `damage` says so. */
export function readTeamSettings(home: string): { settings: TeamSettings; damage?: string } {
  const file = settingsFile(home)
  if (!existsSync(file)) return { settings: CLOSED }
  try {
    const saved = objectOf(JSON.parse(new TextDecoder().decode(readFileSync(file))))
    return { settings: teamSettings.parse({ ...CLOSED, ...saved }) }
  } catch {
    return { settings: CLOSED, damage: `${file} is damaged. Set the team port again.` }
  }
}

export function writeTeamSettings(home: string, settings: TeamSettings): void {
  replaceOwnerOnlyFile(settingsFile(home), `${JSON.stringify(settings, null, 2)}\n`)
}
