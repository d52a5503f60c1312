import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Instant } from '../../../shared/domain.ts'
import { messageOf, ToolwatchError } from '../../../shared/errors.ts'
import { replaceOwnerOnlyFile } from '../../engine/base/store/files.ts'
import { type Certificate, readCertificate } from '../../engine/tenant/team/certificate.ts'

/**
 * Made once, for `names`, and never again by itself: every member has pinned it. It is in files of
 * its own, which no backup or export carries.
 */
export async function ownCertificate(
  home: string,
  names: string[],
  now: Instant,
): Promise<Certificate> {
  const files = { certFile: join(home, 'team.crt'), keyFile: join(home, 'team.key') }
  if (!existsSync(files.certFile)) {
    const { selfSigned } = await import('./self-signed.ts')
    const { cert, key } = await selfSigned(names)
    // The certificate comes last, so that a crash in between leaves none without its key.
    replaceOwnerOnlyFile(files.keyFile, key)
    replaceOwnerOnlyFile(files.certFile, cert)
  }
  try {
    return readCertificate(files, now)
  } catch (error) {
    throw new ToolwatchError(
      'store_unusable',
      `${messageOf(error)} Delete ${files.certFile} to have a new one made; every member then needs a new invite.`,
    )
  }
}
