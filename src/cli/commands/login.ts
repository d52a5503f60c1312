import { setTimeout } from 'node:timers/promises'
import type { Invoke } from '../../shared/contract/index.ts'
import type { SignInStatus } from '../../shared/contract/oauth.ts'
import type { Source } from '../../shared/contract/sources.ts'
import { ToolwatchError } from '../../shared/errors.ts'
import { wrongUsage } from '../argv.ts'
import { openInBrowser } from '../browser.ts'
import type { Command } from '../command.ts'
import { markUnsuccessful, note } from '../output.ts'
import { outputSource } from '../views/source-result.ts'

const POLL_MS = 200

async function waitForUser(invoke: Invoke, source: string): Promise<void> {
  let status: SignInStatus
  do {
    await setTimeout(POLL_MS)
    status = await invoke('oauth.status', { source })
  } while (status.authorization_url)
  if (status.error || status.state === 'signed_out' || status.state === 'lapsed') {
    throw new ToolwatchError('unauthorized', status.error ?? 'The sign-in was cancelled.')
  }
}

async function signIn(invoke: Invoke, source: string, browser: boolean): Promise<Source> {
  const { authorization_url: url } = await invoke('oauth.signIn', { source })
  if (url) {
    note(`Sign in on this page, in a browser on this machine:\n${url}`)
    if (browser) await openInBrowser(url)
    await waitForUser(invoke, source)
  }
  const { enabled } = await invoke('sources.get', { source })
  if (enabled && !(await invoke('sources.check', { source })).ok) markUnsuccessful()
  return invoke('sources.get', { source })
}

async function signOut(invoke: Invoke, source: string): Promise<Source> {
  const { source_name, target } = await invoke('sources.get', { source })
  if (target?.type !== 'http' || target.auth.mode !== 'oauth') {
    wrongUsage(
      `"${source_name}" does not use OAuth. To drop another credential, use: toolwatch connection edit NAME --no-auth`,
    )
  }
  await invoke('oauth.signOut', { source })
  return invoke('sources.get', { source })
}

export function register(program: Command): void {
  const group = program.group('connection')
  group
    .command('login')
    .description('Sign in to a Connection’s server with OAuth, and Check it')
    .argument('<name>')
    .option('--no-browser', 'only print the link')
    .example('connection login crm')
    .action((source: string, { browser }: { browser: boolean }) =>
      outputSource((invoke) => signIn(invoke, source, browser)),
    )
  group
    .command('logout')
    .description('Forget a Connection’s OAuth tokens')
    .argument('<name>')
    .example('connection logout crm')
    .action((source: string) =>
      outputSource(
        (invoke) => signOut(invoke, source),
        ({ source_name }) => `${source_name} is signed out.`,
      ),
    )
}
