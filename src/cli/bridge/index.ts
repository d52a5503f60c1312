import { runBridge } from './bridge.ts'

// Clients start this at every launch, so it has an entry of its own, without the other commands.
// The launcher leads here only `bridge` and `bridge --source SOURCE [-- ARGS…]`.
const words = process.argv.slice(2)
runBridge(words[2], words.slice(4))
