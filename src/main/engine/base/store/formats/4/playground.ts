export const PLAYGROUND = `
`
