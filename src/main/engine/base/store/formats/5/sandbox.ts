export const SANDBOX = ``
