export const oauthContract = {}
