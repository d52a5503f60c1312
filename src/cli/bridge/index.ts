import { runBridge } from './bridge.ts'

// Clients start this at every launch, so it has an entry of its own, without the other commands.
// The launcher leads here only the forms that `connect` and `join` write.
const words = process.argv.slice(3)
const [, url = '', , fingerprint = ''] = words
const team = words[0] === '--url' ? { url, fingerprint } : undefined
const [, source, , ...args] = words.slice(team ? 4 : 0)
void runBridge({ source, args, team })
