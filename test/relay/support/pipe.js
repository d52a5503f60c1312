// A stdio server whose work is done elsewhere: it joins its stdin and stdout to a loopback port of
// the test. So it starts at once, and the test can see and steer the server behind it.
import { connect } from 'node:net'

const socket = connect({ host: '127.0.0.1', port: Number(process.argv[2]), noDelay: true })
process.stdin.pipe(socket).pipe(process.stdout)
socket.on('close', () => process.stdin.destroy())
