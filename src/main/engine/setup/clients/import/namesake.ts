import type { Source } from '../../../../../shared/contract/sources.ts'
import type { Target } from '../../../../../shared/contract/target.ts'
import { liftSecrets } from '../../../../../shared/targets/lift.ts'
import { secretNamesIn } from '../../../../../shared/targets/placeholders.ts'
import { sameName } from '../../../tenant/names.ts'
import { askedOf } from '../exported/asked.ts'
import { withOwnValues } from '../exported/own-values.ts'
import { differingOptions } from '../exported/read.ts'
import { identityOf } from '../pairing/likeness.ts'
import { type Server, variableForMissing } from '../read/server.ts'
import type { ImportDeps } from './deps.ts'
import type { Extras } from './exported.ts'

/** How a Connection of an export stands to the one that has its name here. */
export interface Namesake {
  /** Set when the one here may be another server or account, which no imported Agent must get. */
  doubt?: 'server' | 'account' | undefined
  /** What to tell the user. */
  remarks: string[]
}

/** Format 1 named each secret after its Source's id, which shows that it is the very same. */
function hasOwnSecrets({ source_id: id, target }: Source, { missing }: Server): boolean {
  const own = secretNamesIn(target).map((name) => variableForMissing(`${id.slice(0, 8)} ${name}`))
  return own.length > 0 && own.every((name) => missing.some(({ variable }) => variable === name))
}

export async function compareNamesake(
  { settings, targets, agents: present }: ImportDeps,
  source: Source,
  entry: Server,
  { home, agents = [] }: Extras,
): Promise<Namesake> {
  const { source_id: id, target: stored } = source
  const wanted = entry.target && home.settled(entry.target, entry.options.follow_client ?? false)
  const here = stored && home.settled(stored, source.follow_client)
  const read = (name: string): Promise<string | undefined> =>
    stored
      ? targets
          .readerOf(
            id,
            stored,
          )(name)
          .catch(() => undefined)
      : Promise.resolve(undefined)
  const own =
    wanted && here
      ? await withOwnValues(wanted, here, { home, asked: askedOf(settings, id), read })
      : undefined
  const merged = own && liftSecrets(own.target, secretNamesIn(here)).target
  const identity = (target: Target): string => identityOf(home.portable(target), home.path)
  if (!own || !merged || !here || identity(merged) !== identity(here)) {
    const remark =
      'The Connection of this name differs, and may be another server. It is left as it is, and no imported Agent gets it. `toolwatch apply` makes it match the file.'
    return { doubt: 'server', remarks: [remark] }
  }
  const differs =
    differingOptions(source, { ...source, revision: null, ...entry.options }).length > 0 ||
    !home.same(home.settled(merged, true), here)
  const doubt = own.hidden && !hasOwnSecrets(source, entry) ? 'account' : undefined
  const isWanted = (): boolean =>
    agents
      .filter(({ sources }) => sources.some(({ name }) => sameName(name, entry.name)))
      .some((agent) => !present.all().some(({ name }) => sameName(name, agent.name)))
  const remarks = [
    differs &&
      'Its settings here differ, and are left as they are. `toolwatch apply` makes them match the file.',
    doubt &&
      isWanted() &&
      'Its secrets here may be another account’s, so no imported Agent gets it. `toolwatch apply` assigns it.',
  ]
  return { doubt, remarks: remarks.filter((remark) => typeof remark === 'string') }
}
