export const applyContract = {}
