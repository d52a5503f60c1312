export const lintContract = {}
