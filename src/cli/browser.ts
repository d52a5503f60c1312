const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ['open'],
  win32: ['rundll32', 'url.dll,FileProtocolHandler'],
}

/** The link is printed too, so a machine with no browser loses nothing. */
export async function openInBrowser(url: string): Promise<void> {
  const { spawn } = await import('node:child_process')
  const [opener = 'xdg-open', ...args] = OPENERS[process.platform] ?? []
  spawn(opener, [...args, url], { detached: true, stdio: 'ignore' })
    .on('error', () => undefined)
    .unref()
}
