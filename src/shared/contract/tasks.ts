export const tasksContract = {}
