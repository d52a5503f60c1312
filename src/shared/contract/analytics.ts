export const analyticsContract = {}
