import { createSecureContext, getCACertificates } from 'node:tls'

// Reading these takes about 100 ms, and each context 25 ms and 1.5 MiB more. So this file is
// loaded at the first HTTPS connection, and its context serves all Connections without a CA file.
export const ROOTS = [...new Set([...getCACertificates('default'), ...getCACertificates('system')])]

export const SYSTEM_TRUST = createSecureContext({ ca: ROOTS })
