import { X509Certificate } from 'node:crypto'
import { expect, test } from 'vitest'
import { readInvite } from '../../src/shared/team/invite.ts'
import { testCli } from '../support/cli.ts'
import { selfSignedCertificate } from '../support/mcp-server/index.ts'

test('serve --listen says where and by which certificate, and an invite names both', async () => {
  await using cli = testCli()
  const { fingerprint256 } = new X509Certificate(selfSignedCertificate(cli.scratch).tls.cert)
  const files = ['--tls-cert', 'certificate.pem', '--tls-key', 'key.pem']
  const ready = await cli.serve({ args: ['--port', '0', '--listen', '127.0.0.1:0', ...files] })
  await cli.ok('agent', 'add', 'laptop')

  const { invite } = await cli.ok('agent', 'invite', 'laptop')

  expect(ready.listen_url).toMatch(/^https:\/\/127\.0\.0\.1:\d+$/)
  expect(ready.fingerprint).toBe(fingerprint256)
  expect(readInvite(invite)).toMatchObject({ url: ready.listen_url, fingerprint: fingerprint256 })
})

test('a saved address is opened by the next engine, and --no-listen closes it', async () => {
  await using cli = testCli()
  expect(await cli.ok('settings', '--listen', '127.0.0.1:0')).toMatchObject({ listen_url: null })

  const { listen_url } = await cli.serve()

  expect(listen_url).toMatch(/^https:/)
  expect(await cli.ok('settings', '--no-listen')).toMatchObject({ listen: null, listen_url: null })
})
