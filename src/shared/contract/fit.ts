export const fitContract = {}
