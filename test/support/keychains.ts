import { ToolwatchError } from '../../src/shared/errors.ts'

/** Refuses everything, as an absent keychain does too, until `unlock()` lets `behind` answer. */
export function lockedKeychain(behind?) {
  let locked = true
  const refusal = () => Promise.reject(new ToolwatchError('keychain_unavailable', 'It is locked.'))
  const method =
    (name) =>
    (...args) =>
      locked ? refusal() : behind[name](...args)
  return {
    get: method('get'),
    set: method('set'),
    delete: method('delete'),
    unlock: () => void (locked = false),
  }
}

/** Waits for a user who never comes. */
export function promptingKeychain() {
  const wait = () => new Promise(() => {})
  return { get: wait, set: wait, delete: wait }
}
