export const LEASES = `
`
