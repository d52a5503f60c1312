import { runBridge } from './bridge.ts'

// Clients start this at every launch, so it has an entry of its own, without the other commands.
// The launcher leads here only `bridge` and `bridge --source SOURCE [-- ARGS…]`.
const [_command, _option, source, _dashes, ...args] = process.argv.slice(2)
runBridge(source, args)
