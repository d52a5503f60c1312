export const testFileContract = {}
