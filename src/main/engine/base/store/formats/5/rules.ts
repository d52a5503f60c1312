export const RULES = ``
