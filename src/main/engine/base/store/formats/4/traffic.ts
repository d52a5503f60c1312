export const TRAFFIC = `
`
