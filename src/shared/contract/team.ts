export const teamContract = {}
