export const HISTORY_2 = ``
