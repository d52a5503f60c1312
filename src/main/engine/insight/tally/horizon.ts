export { horizonOf } from './call-ranges.ts'
