// Holds back some writes to sockets, each socket's in order, so that messages on different
// connections overtake one another and readers seem slow. See CONTRIBUTING.md.
import { Socket } from 'node:net'

const sockets = Socket.prototype
const held = new WeakMap()

for (const name of ['_write', '_writev']) {
  const write = sockets[name]
  sockets[name] = function (...args) {
    if (this.connecting || Math.random() < 0.6) return write.apply(this, args)
    const release = () => held.delete(this) && write.apply(this, args)
    held.set(this, release)
    setTimeout(release, Math.random() * (Math.random() < 0.85 ? 4 : 40))
  }
}

// What was written before a socket is destroyed would have left by then.
const { destroy } = sockets
sockets.destroy = function (...args) {
  held.get(this)?.()
  return destroy.apply(this, args)
}
