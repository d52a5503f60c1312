export const appContract = {}
