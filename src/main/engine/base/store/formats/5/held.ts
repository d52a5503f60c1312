export const HELD = ``
