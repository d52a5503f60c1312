import type { ForgePackagerOptions } from '@electron-forge/shared-types'

type Signing = Pick<ForgePackagerOptions, 'osxSign' | 'osxNotarize'> & {
  windowsSign?: { description: string; continueOnError: boolean }
}

/** Unsigned when nothing is set. Signing that was asked for and fails stops the build. */
export function signingFrom(env: NodeJS.ProcessEnv): Signing {
  const signing: Signing = {}
  if (env.APPLE_SIGNING_IDENTITY) {
    signing.osxSign = { identity: env.APPLE_SIGNING_IDENTITY, continueOnError: false }
  }
  const { APPLE_ID: appleId, APPLE_PASSWORD: appleIdPassword, APPLE_TEAM_ID: teamId } = env
  if (appleId || appleIdPassword || teamId) {
    if (!appleId || !appleIdPassword || !teamId || !signing.osxSign) {
      throw new Error(
        'Notarising needs APPLE_SIGNING_IDENTITY, APPLE_ID, APPLE_PASSWORD and APPLE_TEAM_ID.',
      )
    }
    signing.osxNotarize = { appleId, appleIdPassword, teamId }
  }
  // @electron/windows-sign reads these, and WINDOWS_CERTIFICATE_PASSWORD, by itself.
  if (env.WINDOWS_CERTIFICATE_FILE || env.WINDOWS_SIGN_WITH_PARAMS) {
    signing.windowsSign = { description: 'Toolwatch', continueOnError: false }
  }
  return signing
}
