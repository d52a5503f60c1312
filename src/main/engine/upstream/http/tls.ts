import { X509Certificate } from 'node:crypto'
import { once } from 'node:events'
import { readFile } from 'node:fs/promises'
import { isIP, type Socket } from 'node:net'
import { connect, createSecureContext, getCACertificates, type SecureContext } from 'node:tls'
import { messageOf } from '../../../../shared/errors.ts'
import { Fault } from '../fault.ts'
import { codeOf } from './faults.ts'

const PEM = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g

const NEXT_STEPS: [code: RegExp, nextStep: string][] = [
  [/ALTNAME/, 'Use a host name that the certificate is for.'],
  [/EXPIRED|NOT_YET_VALID/, 'Renew the server’s certificate, or correct this machine’s clock.'],
  [
    /WRONG_VERSION|PACKET_LENGTH/,
    'That port may speak plain HTTP. Check the URL’s scheme and port.',
  ],
  [
    /SELF_SIGNED|UNABLE_TO/,
    'If a private CA issued it, add that CA to the system store or give its file to the Connection (--ca).',
  ],
]

function tlsFault(message: string, nextStep: string): Fault {
  return new Fault('connection_lost', { stage: 'tls', message, next_step: nextStep })
}

/** Those of a PEM or DER file. Throws if it has none. */
export function certificatesOf(bytes: Buffer): X509Certificate[] {
  return (bytes.toString().match(PEM) ?? [bytes]).map((one) => new X509Certificate(one))
}

async function certificatesIn(file: string): Promise<string[]> {
  try {
    return certificatesOf(await readFile(file)).map(String)
  } catch (error) {
    throw tlsFault(
      `The CA file ${file} could not be read as certificates: ${messageOf(error)}`,
      'Give a file of certificates in PEM or DER form.',
    )
  }
}

/** Reading the roots takes about 100 ms, and each context 25 ms and 1.5 MiB, so both are shared. */
let system: { roots: string[]; context: SecureContext } | undefined

/** Node's roots, the system's store, and the certificates of an optional file. */
export async function trustStore(caFile: string | undefined): Promise<SecureContext> {
  if (!system) {
    const roots = [...new Set([...getCACertificates('default'), ...getCACertificates('system')])]
    system = { roots, context: createSecureContext({ ca: roots }) }
  }
  if (caFile === undefined) return system.context
  return createSecureContext({ ca: [...system.roots, ...(await certificatesIn(caFile))] })
}

export async function secure(
  socket: Socket,
  host: string,
  secureContext: SecureContext,
  signal: AbortSignal,
): Promise<Socket> {
  const secured = connect({
    socket,
    host,
    servername: isIP(host) ? undefined : host,
    secureContext,
    ALPNProtocols: ['http/1.1'],
    // Stated, so that NODE_TLS_REJECT_UNAUTHORIZED cannot turn verification off.
    rejectUnauthorized: true,
  })
  try {
    await once(secured, 'secureConnect', { signal })
    return secured
  } catch (error) {
    secured.destroy()
    if (signal.aborted || !(error instanceof Error)) throw error
    const code = codeOf(error)
    // OpenSSL's own messages are lines of codes and file names.
    const reason =
      'library' in error && 'reason' in error ? String(error.reason) : error.message.split(';')[0]
    throw tlsFault(
      `TLS with ${host} failed: ${reason} (${code}).`,
      NEXT_STEPS.find(([codes]) => codes.test(code))?.[1] ?? 'Check the server’s TLS settings.',
    )
  }
}
