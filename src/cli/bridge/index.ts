import { runBridge } from './bridge.ts'

// Clients start this at every launch, so it has an entry of its own, without the other commands.
runBridge()
