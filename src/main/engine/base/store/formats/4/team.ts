export const TEAM = `
`
