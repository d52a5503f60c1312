import { LEASES } from './3-leases.ts'
import { RECORDS } from './3-records.ts'

/** Takes format 2 to format 3. Once released, this text never changes. */
export const FORMAT_3 = LEASES + RECORDS
