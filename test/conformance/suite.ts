import { fileURLToPath } from 'node:url'
import { execa } from 'execa'

const SUITE = fileURLToPath(import.meta.resolve('@modelcontextprotocol/conformance/dist/index.js'))

/** Runs the official suite's command, and gives all that it printed. */
export async function conformance(args) {
  const options = { cwd: import.meta.dirname, reject: false, all: true }
  return (await execa(process.execPath, [SUITE, ...args], options)).all
}
