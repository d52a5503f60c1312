export const RULES = `
`
