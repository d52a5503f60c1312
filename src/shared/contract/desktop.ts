export const desktopContract = {}
