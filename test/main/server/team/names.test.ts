import { X509Certificate } from 'node:crypto'
import { expect, test } from 'vitest'
import { likeliestHost, outwardAddresses } from '../../../../src/main/server/team/names.ts'
import { scratchFolder } from '../../../support/engine.ts'
import { selfSignedCertificate } from '../../../support/mcp-server/index.ts'

const has = (...addresses) =>
  addresses.map((address) => ({
    address,
    family: address.includes(':') ? 'IPv6' : 'IPv4',
    internal: address === '127.0.0.1',
  }))

const LAPTOP = {
  lo: has('127.0.0.1'),
  docker0: has('172.17.0.1'),
  tun0: has('10.8.0.6'),
  eth0: has('169.254.3.4'),
  wlan0: has('fe80::1', 'fd00::20', '192.168.1.20'),
}

test('the local network comes before tunnels, self-assigned addresses and containers', () => {
  const later = ['10.8.0.6', '169.254.3.4', '172.17.0.1']
  expect(outwardAddresses('0.0.0.0', LAPTOP)).toEqual(['192.168.1.20', ...later])
  expect(outwardAddresses('::', LAPTOP)).toEqual(['192.168.1.20', 'fd00::20', ...later])
})

test.each([
  ['DNS:localhost,DNS:*.example.test,DNS:tools.example.test', 'tools.example.test'],
  ['DNS:tools.example.test,IP:10.8.0.6', '10.8.0.6'],
  ['DNS:localhost', '192.168.1.20'],
])('with a certificate for %s, invites name %s', (names, host) => {
  const given = new X509Certificate(selfSignedCertificate(scratchFolder(), names).tls.cert)
  expect(likeliestHost(outwardAddresses('0.0.0.0', LAPTOP), given)).toBe(host)
})
