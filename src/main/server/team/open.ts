import { createServer, type Server, type ServerOptions } from 'node:https'
import type { Socket } from 'node:net'
import { hostname, networkInterfaces } from 'node:os'
import type { TeamSettings } from '../../../shared/contract/team.ts'
import { messageOf, ToolwatchError } from '../../../shared/errors.ts'
import { type Address, originOf, readAddress } from '../../../shared/team/address.ts'
import { MINUTE } from '../../../shared/time.ts'
import type { OpenTeamPort } from '../../engine/base/team-port.ts'
import { type Certificate, givenCertificate, isFor } from '../../engine/tenant/team/certificate.ts'
import { bind, serverOptions } from '../http/listener.ts'
import { Callers } from './callers.ts'
import { isEveryAddress, likeliestHost, machineNames, outwardAddresses } from './names.ts'
import { ownCertificate } from './own-certificate.ts'
import { type Served, teamRoutes } from './routes.ts'

/** A member's machine may sleep or leave without a word. TCP starts to ask after it this late. */
const SILENT_PEER_MS = MINUTE

export interface TeamListener extends OpenTeamPort {
  certificateFile: string
  /** Whether the certificate names the host of `url`. */
  readonly certificateFits: boolean
  callers: Callers
  /** Frees the port. Open connections go on. */
  stopAccepting: () => void
}

/** All that can be known to work before the port is taken. */
export interface Prepared {
  fingerprint: string
  /** The connections of `earlier` are looked after with its own. */
  listen(port: number, earlier?: Callers): Promise<TeamListener>
}

export async function prepare(
  served: Served,
  settings: TeamSettings,
  { host }: Address,
): Promise<Prepared> {
  const { clock, home } = served.engine.services()
  const advertised = (port: number): Address | undefined =>
    readAddress(settings.advertise ?? '', port)
  const names = machineNames(hostname(), [advertised(0)?.host, host])
  const given = givenCertificate(settings, clock.now())
  const everyName = (): string[] => [
    ...new Set([...names, ...outwardAddresses('::', networkInterfaces())]),
  ]
  const certificate = given ?? (await ownCertificate(home, everyName(), clock.now()))

  function addressForMembers(port: number): Address {
    const named = advertised(port)
    if (named || !isEveryAddress(host)) return named ?? { host, port }
    return { host: likeliestHost(outwardAddresses(host, networkInterfaces()), given?.leaf), port }
  }

  async function listen(wanted: number, callers = new Callers(clock)): Promise<TeamListener> {
    const isOwnName = (name: string): boolean => names.includes(name) || isFor(certificate, name)
    const handlers = teamRoutes(served, callers, isOwnName)
    const server = secureServer(certificate, serverOptions(handlers))
      .on('connection', (socket) => callers.arrive(socket as Socket))
      .on('secureConnection', (socket) => callers.secured(socket))
    const remedy = 'Choose another address for the team port.'
    const { port, stopAccepting } = await bind(server, { host, port: wanted }, handlers, remedy)
    return {
      host,
      port,
      get url() {
        return originOf(addressForMembers(port))
      },
      fingerprint: certificate.leaf.fingerprint256,
      keyFile: certificate.keyFile,
      certificateFile: certificate.certFile,
      get certificateFits() {
        return isFor(certificate, addressForMembers(port).host)
      },
      callers,
      stopAccepting,
    }
  }

  return { fingerprint: certificate.leaf.fingerprint256, listen }
}

function secureServer({ cert, key, certFile }: Certificate, options: ServerOptions): Server {
  try {
    const probing = { keepAlive: true, keepAliveInitialDelay: SILENT_PEER_MS }
    return createServer({ ...options, ...probing, cert, key, minVersion: 'TLSv1.2' })
  } catch (error) {
    const message = `The certificate ${certFile} cannot be used for HTTPS (${messageOf(error)}).`
    throw new ToolwatchError('invalid_input', message, { cause: error })
  }
}
