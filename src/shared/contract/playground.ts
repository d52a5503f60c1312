export const playgroundContract = {}
