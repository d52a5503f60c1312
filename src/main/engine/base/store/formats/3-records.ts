export const RECORDS = `
`
