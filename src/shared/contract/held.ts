export const heldContract = {}
