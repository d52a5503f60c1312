import { execa } from 'execa'

/** These can come at any moment, so their place in a transcript is a matter of timing. */
const UNPROMPTED = /^roots\/list$|^notifications\/(?!progress$)/

const keepDigits = (_key, value, { source }) =>
  typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER ? { source } : value

/**
 * A stdio client that uses no SDK, so that nothing is dropped or filled in before it is compared.
 * `steps` has each request with all that the server sent for it, and `unprompted` has the rest.
 */
export function openWire({ command, args, env }, answer) {
  const child = execa(command, args, {
    env,
    extendEnv: false,
    reject: false,
    buffer: { stdout: false },
  })
  const transcript = { steps: [], unprompted: [] }
  const write = (message) =>
    child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)
  let lastId = 0
  let pending

  function receive(line) {
    const { id, ...message } = JSON.parse(line, keepDigits)
    const isUnprompted = message.method && UNPROMPTED.test(message.method)
    ;(isUnprompted ? transcript.unprompted : transcript.steps.at(-1).received).push(message)
    if (!message.method && id === lastId) pending.resolve(message)
    if (message.method && id !== undefined) write({ id, result: answer(message) })
  }

  async function read() {
    for await (const line of child) receive(line)
    throw new Error(`The server ended: ${(await child).stderr}`)
  }
  const reading = read()
  reading.catch(() => undefined)

  return {
    transcript,
    request(method, params) {
      transcript.steps.push({ sent: { method, params }, received: [] })
      pending = Promise.withResolvers()
      write({ id: ++lastId, method, params })
      return Promise.race([pending.promise, reading])
    },
    notify: (method) => write({ method }),
    async close() {
      child.kill()
      await child
    },
  }
}
