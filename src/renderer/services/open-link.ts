import type { Services } from './services.ts'

/** Opens an http or https link in the system browser, or in a new tab of this one. */
export async function openLink({ desktop, invoke }: Services, url: string): Promise<void> {
  if (desktop) await invoke('desktop.openLink', { url })
  else window.open(url, '_blank', 'noopener,noreferrer')
}
