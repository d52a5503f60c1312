export const RECORDS_2 = ``
