export { announceUnknown } from '../unknown-queue/notice.ts'
