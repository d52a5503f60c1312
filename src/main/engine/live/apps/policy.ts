import { APP_SANDBOX, reachedDomains } from '../../../../shared/app-frame.ts'
import type { Declaration } from './declaration.ts'

function directive(name: string, ...sources: string[]): string {
  return `${name} ${sources.join(' ') || "'none'"}`
}

/** The policy of the Apps specification, and no form may be sent. */
export function policyOf({ domains, wasm }: Declaration): string[] {
  const own = ["'self'", ...domains.resourceDomains]
  return [
    directive('default-src'),
    directive('script-src', "'unsafe-inline'", ...(wasm ? ["'wasm-unsafe-eval'"] : []), ...own),
    directive('style-src', "'unsafe-inline'", ...own),
    directive('img-src', 'data:', ...own),
    directive('media-src', 'data:', ...own),
    directive('font-src', 'data:', ...own),
    directive('connect-src', ...domains.connectDomains),
    directive('frame-src', ...domains.frameDomains),
    directive('base-uri', "'self'", ...domains.baseUriDomains),
    directive('object-src'),
    directive('form-action'),
    directive('sandbox', APP_SANDBOX),
  ]
}

/** Browsers that know this header also stop what no policy governs: WebRTC and preconnecting. */
function allowlistOf({ domains }: Declaration): string {
  const patterns = reachedDomains(domains).map(
    (domain) => `"${domain.replace(/^ws/, 'http').split('/', 3).join('/')}"`,
  )
  // The policy judges where a redirect leads.
  return `(${['response-origin', ...new Set(patterns)].join(' ')}); redirects=allow; webrtc=block`
}

/** An App can run code in its proxy, which has the same policy but may frame only the App. */
export function headersOf(
  declaration: Declaration,
  page: 'app' | 'proxy',
  embedders: string[],
): Record<string, string> {
  const proxy = { ...declaration, domains: { ...declaration.domains, frameDomains: ["'self'"] } }
  const policy =
    page === 'app'
      ? [...policyOf(declaration), directive('frame-ancestors', "'self'", ...embedders)]
      : [...policyOf(proxy), directive('frame-ancestors', ...embedders)]
  return {
    'content-type': 'text/html; charset=utf-8',
    'content-security-policy': policy.join('; '),
    'connection-allowlist': allowlistOf(declaration),
    'cache-control': 'no-store',
    'referrer-policy': 'no-referrer',
    'x-content-type-options': 'nosniff',
    'x-dns-prefetch-control': 'off',
  }
}
