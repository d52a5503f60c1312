export const TEAM = ``
