import { expect, test } from 'vitest'
import { checkUrl } from '../../../../src/main/engine/upstream/reach.ts'

const allowed = (url) => [false, true].map((allow) => checkUrl(url, allow) === undefined)

test.each([
  'https://example.com/mcp',
  'https://8.8.8.8',
  'http://localhost:3000',
  'http://app.localhost',
  'http://127.9.0.1',
  'https://[::1]',
  'http://[::ffff:127.0.0.1]',
  'https://[64:ff9b::8.8.8.8]',
])('%s is allowed', (url) => {
  expect(allowed(url)).toEqual([true, true])
})

test.each([
  'https://10.0.0.1',
  'http://192.168.1.1',
  'https://100.64.0.1',
  'https://[fd00::1]',
  'https://[::ffff:10.0.0.1]',
  'https://0xa.1',
  'http://nas.lan',
  'http://localhost.example.com',
])('%s needs the private network setting', (url) => {
  expect(allowed(url)).toEqual([false, true])
  expect(checkUrl(url, false).fix).toEqual({ action: 'allow_private_network' })
})

test.each([
  'https://169.254.1.1',
  'https://2851995905',
  'https://[fe80::1]',
  'https://[::ffff:169.254.1.1]',
  'https://[64:ff9b::169.254.1.1]',
  'http://8.8.8.8',
  'http://0.0.0.0:8000',
  'https://224.0.0.1',
  'file:///tmp/x',
  'localhost:3000',
  'example.com/mcp',
  '',
])('%s is always refused', (url) => {
  expect(allowed(url)).toEqual([false, false])
})
