import type { Services } from './services.ts'
import { showFailureOf } from './toast.ts'

/** Opens an http or https link in the system browser, or in a new tab of this one. */
export async function openLink({ desktop, invoke }: Services, url: string): Promise<void> {
  if (desktop) await invoke('desktop.openLink', { url })
  else window.open(url, '_blank', 'noopener,noreferrer')
}

/** The desktop app opens nothing by itself, so links with `target="_blank"` go by `openLink`. */
export function followOutsideLinks(services: Services): void {
  function follow(event: MouseEvent): void {
    const link = event.target instanceof Element && event.target.closest('a[target=_blank]')
    if (!(link instanceof HTMLAnchorElement) || event.defaultPrevented || event.button > 1) return
    event.preventDefault()
    showFailureOf('open the page', openLink(services, link.href))
  }
  document.addEventListener('click', follow)
  document.addEventListener('auxclick', follow)
}
