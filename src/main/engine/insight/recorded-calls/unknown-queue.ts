export { unreviewedUnknownCount } from '../unknown-queue/queue.ts'
