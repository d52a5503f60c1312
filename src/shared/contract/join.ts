export const joinContract = {}
