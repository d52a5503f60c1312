export const CATALOG = `
`
