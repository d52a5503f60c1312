export const sandboxContract = {}
