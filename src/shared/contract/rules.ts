export const ruleContract = {}
