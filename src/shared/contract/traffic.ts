export const trafficContract = {}
